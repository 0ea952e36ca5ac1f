# The folders mirror runtime/. Each test links the layers without their entry points, so cmocka
# keeps libc's malloc. Setting VPTRSAN_TEST_SEED to a number varies the random tests.
add_library(unit_support OBJECT random.c tombstone.c)
target_include_directories(unit_support PUBLIC .)
target_link_libraries(unit_support PUBLIC vptrsan_runtime_flags ${CMOCKA_LIBRARY}
  $<LINK_GROUP:RESCAN,vptrsan_heap_layers,vptrsan_core_layers,vptrsan_base>)

file(GLOB tests CONFIGURE_DEPENDS */*_test.c)
foreach(source IN LISTS tests)
  string(REGEX REPLACE ".*/(.*)_test.c" "\\1" module ${source})
  add_executable(unit_${module} ${source})
  target_link_libraries(unit_${module} PRIVATE unit_support)
  set_target_properties(unit_${module} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_test(NAME unit-${module} COMMAND unit_${module})
endforeach()

add_test(NAME unit-heap-guard-right COMMAND unit_heap guard=1)
add_test(NAME unit-heap-guard-left COMMAND unit_heap guard=1:guard_side=left)
add_test(NAME unit-heap-guard-mprotect
  COMMAND unit_heap guard=1:guard_side=random:guard_method=mprotect:guard_sample=2)
add_test(NAME unit-registry-without-shadow COMMAND unit_registry without-shadow)

# The tests in races/ run on several threads, against a copy of the layers that is built with
# ThreadSanitizer. That folder's headers come before the runtime's.
add_library(race_layers STATIC tombstone.c)
foreach(layers vptrsan_heap_layers vptrsan_core_layers vptrsan_base)
  get_target_property(sources ${layers} SOURCES)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
  target_sources(race_layers PRIVATE ${sources})
endforeach()
target_include_directories(race_layers PUBLIC races .)
target_compile_options(race_layers PUBLIC $<$<COMPILE_LANGUAGE:C>:-fsanitize=thread -O1>)
target_link_options(race_layers PUBLIC -fsanitize=thread)
target_link_libraries(race_layers PUBLIC vptrsan_runtime_flags ${CMOCKA_LIBRARY})

file(GLOB races CONFIGURE_DEPENDS races/*_race.c)
foreach(source IN LISTS races)
  string(REGEX REPLACE ".*/(.*)_race.c" "\\1" module ${source})
  add_executable(race_${module} ${source})
  target_link_libraries(race_${module} PRIVATE race_layers)
  set_target_properties(race_${module} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_test(NAME race-${module} COMMAND race_${module})
endforeach()
