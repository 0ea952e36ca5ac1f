add_library(wrapper_logic STATIC
  args.c command.c flags.c inputs.c replace_asan.c response.c settings.c)
target_link_libraries(wrapper_logic PUBLIC utils_common)

function(add_wrapper driver variable)
  add_executable(vptrsan-${driver} main.c)
  target_link_libraries(vptrsan-${driver} PRIVATE wrapper_logic)
  target_compile_definitions(vptrsan-${driver} PRIVATE
    WRAPPER_DRIVER="${VPTRSAN_LLVM_PREFIX}/bin/${driver}"
    WRAPPER_DRIVER_VARIABLE="${variable}"
    WRAPPER_LLVM=${VPTRSAN_LLVM})
endfunction()

add_wrapper(clang VPTRSAN_CC)
add_wrapper(clang++ VPTRSAN_CXX)

add_executable(vptrsan-clang-scan-deps scan_deps.c)
target_link_libraries(vptrsan-clang-scan-deps PRIVATE wrapper_logic)
target_compile_definitions(vptrsan-clang-scan-deps PRIVATE
  WRAPPER_LLVM_BIN="${VPTRSAN_LLVM_PREFIX}/bin" WRAPPER_LLVM=${VPTRSAN_LLVM})

# CMake takes "vptrsan-" for a toolchain prefix, and looks beside the compiler for the tools that
# read LLVM bitcode and scan C++ modules. For its other tools, it falls back to the plain names.
function(add_tool_link name tool)
  set(link ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/vptrsan-${name})
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${VPTRSAN_LLVM_PREFIX}/bin/${tool} ${link} SYMBOLIC)
  install(PROGRAMS ${link} DESTINATION bin)
endfunction()

foreach(tool ar nm ranlib)
  add_tool_link(${tool} llvm-${tool})
  add_tool_link(llvm-${tool} llvm-${tool})
endforeach()
