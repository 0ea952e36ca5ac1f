cmake_minimum_required(VERSION 3.24)

set(VPTRSAN_LLVM 19 CACHE STRING "Major version of the LLVM to build for: 19 or 22")
set_property(CACHE VPTRSAN_LLVM PROPERTY STRINGS 19 22)
if(NOT VPTRSAN_LLVM MATCHES "^(19|22)$")
  message(FATAL_ERROR "VPTRSAN_LLVM is '${VPTRSAN_LLVM}'; it must be 19 or 22")
endif()
set(VPTRSAN_LLVM_PREFIX /usr/lib/llvm-${VPTRSAN_LLVM})
if(NOT EXISTS ${VPTRSAN_LLVM_PREFIX}/bin/clang)
  message(FATAL_ERROR "clang-${VPTRSAN_LLVM} is not installed; utils/run or utils/check installs it")
endif()

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(${CMAKE_CURRENT_SOURCE_DIR}/utils/package/subproject.cmake)
  return()
endif()

# The runtime is built by the clang that it serves, whatever CC says.
set(CMAKE_C_COMPILER ${VPTRSAN_LLVM_PREFIX}/bin/clang)
set(CMAKE_CXX_COMPILER ${VPTRSAN_LLVM_PREFIX}/bin/clang++)
set(CMAKE_ASM_COMPILER ${CMAKE_C_COMPILER})
project(vptrsan VERSION 0.1.0 LANGUAGES C CXX ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(VPTRSAN_ASSERTIONS "Check the runtime's own invariants, as the tests' build does" OFF)
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Werror)

# The build tree has the shape of an installation: bin, lib and include.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/vptrsan ${PROJECT_BINARY_DIR}/include/vptrsan SYMBOLIC)

add_subdirectory(pass)
add_subdirectory(runtime)
add_subdirectory(utils)
enable_testing()
add_subdirectory(test)
