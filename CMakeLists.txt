cmake_minimum_required(VERSION 3.24)

set(VPTRSAN_LLVM "" CACHE STRING "Major version of the LLVM to build for, from 18 to 23; empty takes any")
# A parent project has chosen its compiler already.
if(NOT VPTRSAN_LLVM AND NOT LLVM_DIR AND NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  string(REGEX MATCH "Clang (18|19|2[0-3])\\." parents_clang
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
  set(VPTRSAN_LLVM "${CMAKE_MATCH_1}")
endif()
include(${CMAKE_CURRENT_SOURCE_DIR}/utils/package/find-llvm.cmake)
if(NOT VPTRSAN_LLVM_PREFIX)
  message(FATAL_ERROR "There is no clang ${VPTRSAN_LLVM} with its development files, from version 18 to 23. "
    "Name one with -DLLVM_DIR=PREFIX/lib/cmake/llvm, or run utils/run, which installs or names the packages.")
endif()
set(VPTRSAN_LLVM ${VPTRSAN_LLVM_MAJOR})

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(${CMAKE_CURRENT_SOURCE_DIR}/utils/package/subproject.cmake)
  return()
endif()

# The runtime is built by the clang that it serves, whatever CC says.
set(CMAKE_C_COMPILER ${VPTRSAN_LLVM_PREFIX}/bin/clang)
set(CMAKE_CXX_COMPILER ${VPTRSAN_LLVM_PREFIX}/bin/clang++)
set(CMAKE_ASM_COMPILER ${CMAKE_C_COMPILER})
set(LLVM_DIR ${LLVM_DIR} CACHE PATH "The folder lib/cmake/llvm of the LLVM to build for")
project(vptrsan VERSION 0.1.0 LANGUAGES C CXX ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(VPTRSAN_ASSERTIONS "Check the runtime's own invariants, as the tests' build does" OFF)
option(BUILD_TESTING "Build the tests, as far as their tools are installed" ON)
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Werror)

# The build tree has the shape of an installation: bin, lib and include.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/vptrsan ${PROJECT_BINARY_DIR}/include/vptrsan SYMBOLIC)

# A cross build makes only what runs beside the program: the runtime and the vptrsan command.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(pass)
endif()
add_subdirectory(runtime)
add_subdirectory(utils)
if(BUILD_TESTING AND NOT CMAKE_CROSSCOMPILING)
  enable_testing()
  add_subdirectory(test)
endif()
