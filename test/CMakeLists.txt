# Each folder here is one ctest test, run by lit. `lit` in the build folder runs any part of them.

# Debian's interpreter sees python3-psutil, which lit needs for time limits.
set(VPTRSAN_PYTHON /usr/bin/python3 CACHE FILEPATH "Python 3, with psutil, that runs the tests")
# Not every package of LLVM has lit. That of another version will do.
list(TRANSFORM VPTRSAN_LLVM_VERSIONS PREPEND /usr/lib/llvm- OUTPUT_VARIABLE other_prefixes)
find_path(lit_package lit/main.py NO_CACHE NO_DEFAULT_PATH
  PATHS ${VPTRSAN_LLVM_PREFIX} ${other_prefixes} PATH_SUFFIXES utils/lit build/utils/lit)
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

# The product builds without cmocka; utils/check installs it. A clang with a sysroot of its own, as conda's
# is, does not see the system's.
include(CheckIncludeFiles)
find_library(CMOCKA_LIBRARY cmocka)
unset(HAS_CMOCKA_HEADER CACHE)
check_include_files("stdarg.h;stddef.h;setjmp.h;cmocka.h" HAS_CMOCKA_HEADER)
if(CMOCKA_LIBRARY AND HAS_CMOCKA_HEADER)
  file(GLOB units CONFIGURE_DEPENDS unit */unit)
  foreach(folder IN LISTS units)
    add_subdirectory(${folder})
  endforeach()
else()
  message(STATUS "Leaving out the unit tests: libcmocka-dev is not installed")
endif()
