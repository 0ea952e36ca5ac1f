foreach(module bytes options rules sort text)
  add_executable(reports_${module}_test ${module}_test.c)
  target_link_libraries(reports_${module}_test PRIVATE
    $<LINK_GROUP:RESCAN,vptrsan_core_layers,vptrsan_base> ${CMOCKA_LIBRARY})
  set_target_properties(reports_${module}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  add_test(NAME reports-${module} COMMAND reports_${module}_test)
endforeach()
