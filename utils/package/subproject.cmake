# Builds vptrsan for a parent project that uses FetchContent or add_subdirectory. It is a separate
# build, made while the parent is configured, so that neither project sees the other's compiler,
# flags, build type, tests or install rules.
set(build ${CMAKE_CURRENT_BINARY_DIR}/llvm${VPTRSAN_LLVM})
string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
set(cmake ${CMAKE_COMMAND} -E env --unset=CFLAGS --unset=CXXFLAGS --unset=ASMFLAGS --unset=LDFLAGS
  --unset=CMAKE_TOOLCHAIN_FILE --unset=MAKEFLAGS ${CMAKE_COMMAND})
cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
if("$ENV{CMAKE_BUILD_PARALLEL_LEVEL}")
  set(jobs $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
endif()

function(_vptrsan_run_cmake)
  execute_process(COMMAND ${cmake} ${ARGN}
    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(failed)
    message(NOTICE "${log}")
    set(n ${VPTRSAN_LLVM})
    message(FATAL_ERROR "vptrsan could not be built; see above. On Debian it needs the packages "
      "clang-${n}, llvm-${n}-dev, libclang-${n}-dev and libclang-rt-${n}-dev.")
  endif()
endfunction()

message(STATUS "Building vptrsan for clang ${VPTRSAN_LLVM}; the first time takes about a minute")
_vptrsan_run_cmake(-S ${CMAKE_CURRENT_SOURCE_DIR} -B ${build} -G ${generator}
  -DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM} -DCMAKE_BUILD_TYPE=Release
  -DVPTRSAN_LLVM=${VPTRSAN_LLVM} -DLLVM_DIR=${LLVM_DIR} -DBUILD_TESTING=OFF)
_vptrsan_run_cmake(--build ${build} --target vptrsan_toolchain --parallel ${jobs})
include(${build}/lib/cmake/vptrsan/vptrsan-config.cmake)
