# Generates the files that CMake and pkg-config read, and defines the install rules and the packages.
set(lib ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

configure_file(vptrsan.specs.in ${lib}/vptrsan.specs @ONLY)
configure_file(vptrsan-config.cmake.in ${lib}/cmake/vptrsan/vptrsan-config.cmake @ONLY)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${lib}/cmake/vptrsan/vptrsan-config-version.cmake
  COMPATIBILITY SameMinorVersion)

add_library(vptrsan_afl OBJECT afl.c)
# -O2 makes afl.c forward by tail calls, so that recorded stacks start in the program.
target_compile_options(vptrsan_afl PRIVATE -fPIC -O2)
add_custom_command(OUTPUT ${lib}/vptrsan_afl.o
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:vptrsan_afl> ${lib}/vptrsan_afl.o
  DEPENDS vptrsan_afl $<TARGET_OBJECTS:vptrsan_afl> VERBATIM)

set(pkgconfig_files ${lib}/pkgconfig/vptrsan.pc ${lib}/pkgconfig/vptrsan-objects.pc)
add_custom_command(OUTPUT ${pkgconfig_files}
  COMMAND ${CMAKE_COMMAND} -DWRAPPER=$<TARGET_FILE:vptrsan-clang> -DFOLDER=${lib}/pkgconfig
    -DVERSION=${PROJECT_VERSION} -DLLVM=${VPTRSAN_LLVM} -P ${CMAKE_CURRENT_SOURCE_DIR}/pkgconfig.cmake
  DEPENDS vptrsan-clang pkgconfig.cmake VERBATIM)
add_custom_target(vptrsan_build_files ALL DEPENDS ${lib}/vptrsan_afl.o ${pkgconfig_files})

set(toolchain vptrsan-clang vptrsan-clang++ vptrsan-clang-scan-deps vptrsan_core vptrsan_heap
  VptrSanitizer VptrSanitizerFrontend VptrSanitizerVersion)
# This target builds all that it takes to compile and run a program with the sanitizer.
add_custom_target(vptrsan_toolchain)
add_dependencies(vptrsan_toolchain vptrsan_build_files ${toolchain})

# Libraries go in lib/ even where the system prefers lib64/, because the wrappers look in ../lib.
install(TARGETS ${toolchain} RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(FILES ${lib}/libvptrsan.so ${lib}/vptrsan.specs ${lib}/vptrsan_afl.o DESTINATION lib)
install(DIRECTORY ${lib}/cmake ${lib}/pkgconfig DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/vptrsan DESTINATION include)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
  DESTINATION share/doc/vptrsan)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  DESTINATION share/doc/vptrsan)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME vptrsan-llvm${VPTRSAN_LLVM})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "sanitizer for dead or damaged C++ objects and heap corruption")
set(CPACK_PACKAGE_CONTACT "vptrsan developers")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Compiler wrappers, plugins and runtime of VptrSanitizer for clang ${VPTRSAN_LLVM}.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${VPTRSAN_LLVM}, llvm-${VPTRSAN_LLVM}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libclang-rt-${VPTRSAN_LLVM}-dev, clang-tools-${VPTRSAN_LLVM}")
# The packages for different LLVM versions conflict, because they hold the same paths.
set(CPACK_DEBIAN_PACKAGE_PROVIDES vptrsan)
set(CPACK_DEBIAN_PACKAGE_CONFLICTS vptrsan)
set(CPACK_DEBIAN_PACKAGE_REPLACES vptrsan)
include(CPack)
