# Run with cmake -P: writes the pkg-config files in FOLDER, from the flags that WRAPPER prints.
cmake_minimum_required(VERSION 3.24)

function(write_pkgconfig name mode)
  foreach(stage compile link)
    execute_process(COMMAND ${WRAPPER} -fvptrsan=${mode} -fvptrsan-print=${stage}
      OUTPUT_VARIABLE ${stage} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  # The prefix is taken as the wrapper spells it, with links resolved and blanks quoted.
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
