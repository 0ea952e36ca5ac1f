# Each folder here is one ctest test, run by lit. `lit` in the build folder runs any part of them.

# Debian's interpreter sees python3-psutil, which lit needs for time limits.
set(VPTRSAN_PYTHON /usr/bin/python3 CACHE FILEPATH "Python 3, with psutil, that runs the tests")
if(VPTRSAN_LLVM EQUAL 19)
  set(lit_package ${VPTRSAN_LLVM_PREFIX}/build/utils/lit)
else()
  set(lit_package ${VPTRSAN_LLVM_PREFIX}/utils/lit)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(lit.py.in ${PROJECT_BINARY_DIR}/lit @ONLY)

file(GLOB entries RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS [a-z]*)
list(REMOVE_ITEM entries support unit)
foreach(entry IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
    add_test(NAME ${entry}
      COMMAND ${PROJECT_BINARY_DIR}/lit -sv --no-progress-bar ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
  endif()
endforeach()

# The product builds without cmocka; utils/check installs it.
find_library(CMOCKA_LIBRARY cmocka)
if(CMOCKA_LIBRARY)
  file(GLOB units CONFIGURE_DEPENDS unit */unit)
  foreach(folder IN LISTS units)
    add_subdirectory(${folder})
  endforeach()
else()
  message(STATUS "Leaving out the unit tests: libcmocka-dev is not installed")
endif()
