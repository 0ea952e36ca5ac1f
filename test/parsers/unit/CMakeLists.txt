# libFuzzer harnesses. Each has its parser built in with ASan and UBSan; ../fuzz.test runs them.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
set(utils ${PROJECT_SOURCE_DIR}/utils)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)

add_library(fuzzed_base OBJECT ${runtime}/base/bytes.c ${runtime}/base/text.c)
target_link_libraries(fuzzed_base PUBLIC vptrsan_runtime_flags)
target_compile_options(fuzzed_base PUBLIC ${sanitizers} -O1 -UNDEBUG)
target_link_options(fuzzed_base PUBLIC ${sanitizers})

function(add_harness parser)
  add_executable(fuzz_${parser} ${parser}.c ${ARGN})
  target_include_directories(fuzz_${parser} PRIVATE ${utils})
  target_link_libraries(fuzz_${parser} PRIVATE
    fuzzed_base $<LINK_GROUP:RESCAN,vptrsan_core_layers,vptrsan_base> wrapper_logic)
  set_target_properties(fuzz_${parser} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
endfunction()

add_harness(arguments ${utils}/wrapper/args.c ${utils}/wrapper/command.c
  ${utils}/wrapper/response.c ${utils}/wrapper/settings.c)
add_harness(layouts ${utils}/tool/records.c ${utils}/tool/records_version_1.c
  ${runtime}/objects/layout.c)
add_harness(options ${runtime}/base/options.c)
add_harness(replies ${runtime}/trace/symbolize.c)
add_harness(suppressions ${runtime}/report/rules.c)
target_link_libraries(fuzz_replies PRIVATE jansson)
target_compile_definitions(fuzz_arguments PRIVATE BUILD_PREFIX="${PROJECT_BINARY_DIR}")
