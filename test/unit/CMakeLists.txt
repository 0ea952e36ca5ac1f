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
