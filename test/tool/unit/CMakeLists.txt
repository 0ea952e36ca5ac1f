add_executable(tool_records_test records_test.c)
target_link_libraries(tool_records_test PRIVATE tool_records ${CMOCKA_LIBRARY})
set_target_properties(tool_records_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
add_test(NAME tool-records COMMAND tool_records_test)
