# Chooses the LLVM to build for, before there is a project, because its clang compiles the project. It sets
# VPTRSAN_LLVM_PREFIX, VPTRSAN_LLVM_MAJOR and LLVM_DIR, or leaves the first empty if there is none.
#
# LLVM_DIR names an LLVM, and VPTRSAN_LLVM asks for a major version. Without either, the clang in PATH comes
# first. Run as a script, this prints the version and the prefix.
cmake_policy(VERSION 3.24)
set(VPTRSAN_LLVM_VERSIONS 19 22 21 20 18 23)
if(VPTRSAN_LLVM AND NOT VPTRSAN_LLVM IN_LIST VPTRSAN_LLVM_VERSIONS)
  message(FATAL_ERROR "VPTRSAN_LLVM is '${VPTRSAN_LLVM}'; it must be a number from 18 to 23")
endif()

# Takes the LLVM in `prefix` if it will do. Otherwise sets VPTRSAN_LLVM_PROBLEM.
function(_vptrsan_try_llvm prefix)
  execute_process(COMMAND ${prefix}/bin/clang -dumpversion OUTPUT_VARIABLE version ERROR_QUIET)
  string(REGEX MATCH "^[0-9]+" major "${version}")
  file(GLOB configs ${prefix}/lib*/cmake/llvm/LLVMConfig.cmake)
  if(NOT major)
    set(problem "it has no bin/clang")
  elseif(NOT major IN_LIST VPTRSAN_LLVM_VERSIONS)
    set(problem "its version is ${major}, and vptrsan supports 18 to 23")
  elseif(VPTRSAN_LLVM AND NOT major EQUAL VPTRSAN_LLVM)
    set(problem "its version is ${major}, and VPTRSAN_LLVM is ${VPTRSAN_LLVM}")
  elseif(NOT configs OR NOT EXISTS ${prefix}/include/clang/AST/AST.h)
    set(problem "it lacks the development files of LLVM or of clang")
  else()
    list(GET configs 0 config)
    cmake_path(GET config PARENT_PATH folder)
    set(LLVM_DIR ${folder} PARENT_SCOPE)
    set(VPTRSAN_LLVM_PREFIX ${prefix} PARENT_SCOPE)
    set(VPTRSAN_LLVM_MAJOR ${major} PARENT_SCOPE)
    return()
  endif()
  set(VPTRSAN_LLVM_PROBLEM "${problem}" PARENT_SCOPE)
endfunction()

set(VPTRSAN_LLVM_PREFIX "")
if(LLVM_DIR)
  get_filename_component(_vptrsan_folder "${LLVM_DIR}" REALPATH)
  get_filename_component(_vptrsan_folder "${_vptrsan_folder}/../../.." ABSOLUTE)
  _vptrsan_try_llvm("${_vptrsan_folder}")
  if(NOT VPTRSAN_LLVM_PREFIX)
    message(FATAL_ERROR "LLVM_DIR is '${LLVM_DIR}', but the LLVM in '${_vptrsan_folder}' will not do: "
      "${VPTRSAN_LLVM_PROBLEM}. LLVM_DIR must name the folder lib/cmake/llvm.")
  endif()
endif()
foreach(_vptrsan_version "" ${VPTRSAN_LLVM_VERSIONS})
  if(NOT VPTRSAN_LLVM_PREFIX)
    string(REGEX REPLACE "-$" "" _vptrsan_name "clang-${_vptrsan_version}")
    unset(_vptrsan_clang)
    # Debian, Fedora and Arch keep their versioned packages in these folders.
    find_program(_vptrsan_clang ${_vptrsan_name} NO_CACHE PATHS /usr/lib/llvm-${_vptrsan_version}/bin
      /usr/lib64/llvm${_vptrsan_version}/bin /usr/lib/llvm${_vptrsan_version}/bin)
    get_filename_component(_vptrsan_folder "${_vptrsan_clang}" REALPATH)
    get_filename_component(_vptrsan_folder "${_vptrsan_folder}/../.." ABSOLUTE)
    _vptrsan_try_llvm("${_vptrsan_folder}")
  endif()
endforeach()

if(CMAKE_SCRIPT_MODE_FILE AND VPTRSAN_LLVM_PREFIX)
  message(NOTICE "${VPTRSAN_LLVM_MAJOR} ${VPTRSAN_LLVM_PREFIX}")
endif()
