# Neither plugin links LLVM or clang: the process that loads them has both.
add_library(vptrsan_llvm INTERFACE)
target_include_directories(vptrsan_llvm SYSTEM INTERFACE ${VPTRSAN_LLVM_PREFIX}/include)
target_include_directories(vptrsan_llvm INTERFACE ${PROJECT_SOURCE_DIR}/include .)
target_compile_options(vptrsan_llvm INTERFACE
  -fno-rtti -fno-exceptions -fvisibility=hidden -fvisibility-inlines-hidden $<$<CONFIG:Release>:-O1>)

add_library(VptrSanitizer MODULE
  BypassPools.cpp CheckAccesses.cpp CheckObjectUses.cpp ClassInfo.cpp DescribeVtables.cpp
  FindAccesses.cpp FindLocals.cpp FindObjectUses.cpp GuardGlobals.cpp GuardStack.cpp
  MergeAccesses.cpp Options.cpp Plugin.cpp PrepareFunctions.cpp PruneMarkers.cpp RuntimeCalls.cpp
  Tables.cpp TrackLifetimes.cpp)
target_precompile_headers(VptrSanitizer PRIVATE Compat.h)

add_library(VptrSanitizerFrontend MODULE
  frontend/DescribeClass.cpp frontend/MarkCasts.cpp frontend/Plugin.cpp)

foreach(plugin VptrSanitizer VptrSanitizerFrontend)
  target_link_libraries(${plugin} PRIVATE vptrsan_llvm)
  set_target_properties(${plugin} PROPERTIES PREFIX "")
endforeach()
