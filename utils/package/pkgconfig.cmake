# Run with cmake -P: writes the pkg-config files in FOLDER, from the flags that WRAPPER prints.
cmake_minimum_required(VERSION 3.24)

function(write_pkgconfig name mode)
  foreach(stage compile link)
    execute_process(COMMAND ${WRAPPER} -fvptrsan=${mode} -fvptrsan-print=${stage}
      OUTPUT_VARIABLE ${stage} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  # Replace the installation's path with ${prefix}. The path is taken from the wrapper's output,
  # because the wrapper resolves links and quotes blanks in it.
  string(REGEX MATCH " -specs=(.*)/lib/vptrsan.specs " match "${compile}")
  string(REPLACE "${CMAKE_MATCH_1}/" "\${prefix}/" flags "Cflags: ${compile}\nLibs: ${link}\n")
  file(WRITE ${FOLDER}/${name}.pc "prefix=\${pcfiledir}/../..

Name: ${name}
Description: VptrSanitizer in ${mode} mode, for clang ${LLVM}
Version: ${VERSION}
${flags}")
endfunction()

write_pkgconfig(vptrsan full)
write_pkgconfig(vptrsan-objects objects)
