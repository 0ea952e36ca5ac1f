add_library(wrapper_logic STATIC args.c command.c flags.c inputs.c response.c settings.c)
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
