find_package(LLVM REQUIRED CONFIG)

# No plugin links LLVM or clang: the process that loads them has both.
add_library(vptrsan_llvm INTERFACE)
target_include_directories(vptrsan_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(vptrsan_llvm INTERFACE ${PROJECT_SOURCE_DIR}/include .)
target_compile_options(vptrsan_llvm INTERFACE
  -fno-rtti -fno-exceptions -fvisibility=hidden -fvisibility-inlines-hidden $<$<CONFIG:Release>:-O1>)
# LLVM 23 deprecates names whose successors the older versions lack.
if(VPTRSAN_LLVM GREATER_EQUAL 23)
  target_compile_options(vptrsan_llvm INTERFACE -Wno-deprecated-declarations)
endif()

file(GLOB pass_sources CONFIGURE_DEPENDS
  *.cpp cxxabi/*.cpp emit/*.cpp objects/*.cpp members/*.cpp bounds/*.cpp linkage/*.cpp
  stack/*.cpp generations/*.cpp memory/*.cpp)
add_library(VptrSanitizer MODULE ${pass_sources})
target_precompile_headers(VptrSanitizer PRIVATE Compat.h)

file(GLOB frontend_sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(VptrSanitizerFrontend MODULE ${frontend_sources})

# It needs no symbol of LLVM's, so it loads, and objects, even where the other two cannot.
add_library(VptrSanitizerVersion MODULE CheckVersion.cpp)

foreach(plugin VptrSanitizer VptrSanitizerFrontend VptrSanitizerVersion)
  target_link_libraries(${plugin} PRIVATE vptrsan_llvm)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
endforeach()
