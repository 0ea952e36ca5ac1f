# The layers are static libraries, so that unit tests can link them without the entry points.
add_library(vptrsan_runtime_flags INTERFACE)
target_include_directories(vptrsan_runtime_flags INTERFACE . ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(vptrsan_runtime_flags INTERFACE
  _GNU_SOURCE __SANITIZE_VPTR__ VPTRSAN_SYMBOLIZER="${VPTRSAN_LLVM_PREFIX}/bin/llvm-symbolizer")
# An entry point's frame is where every stack starts, so none may be omitted or left by a tail call.
# Exceptions and cancellation pass through entry points, so all of them need unwind tables.
target_compile_options(vptrsan_runtime_flags INTERFACE $<$<COMPILE_LANGUAGE:C>:
  -fPIC -fvisibility=hidden -fno-builtin -fno-plt -fno-strict-aliasing -fno-stack-protector
  -fno-omit-frame-pointer -fno-optimize-sibling-calls -fasynchronous-unwind-tables
  -U_FORTIFY_SOURCE -gline-tables-only>)
# The quick slow paths save only the SSE registers, so CFLAGS must not bring in wider ones.
target_compile_options(vptrsan_runtime_flags INTERFACE -march=x86-64 -mno-avx)

function(vptrsan_sources list)
  file(GLOB found RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${ARGN})
  set(${list} ${found} PARENT_SCOPE)
endfunction()

# These keep no state, so each shared library has a copy.
set(base_sources
  base/bytes.c base/sort.c base/text.c os/files.c os/modules.c os/process.c os/symbols.c
  objects/layout.c shadow/globals.c)
vptrsan_sources(heap_sources heap/*.c shadow/frames.c shadow/returned.c shadow/side_stack.c)
vptrsan_sources(core_sources base/*.c os/*.[cS] trace/*.c shadow/*.c objects/*.c report/*.c)
list(REMOVE_ITEM core_sources ${base_sources} ${heap_sources})
add_library(vptrsan_base STATIC ${base_sources})
add_library(vptrsan_core_layers STATIC ${core_sources})
add_library(vptrsan_heap_layers STATIC ${heap_sources})

foreach(layers vptrsan_base vptrsan_core_layers vptrsan_heap_layers)
  target_link_libraries(${layers} PUBLIC vptrsan_runtime_flags)
endforeach()

vptrsan_sources(core_entries entry/core/*.[cS])
add_library(vptrsan_core SHARED ${core_entries})
target_link_libraries(vptrsan_core PRIVATE
  $<LINK_LIBRARY:WHOLE_ARCHIVE,vptrsan_core_layers> vptrsan_base)
target_link_options(vptrsan_core PRIVATE -static-libgcc LINKER:-Bsymbolic-functions)

vptrsan_sources(heap_entries entry/heap/*.[cS])
add_library(vptrsan_heap SHARED ${heap_entries})
target_link_libraries(vptrsan_heap PRIVATE vptrsan_heap_layers vptrsan_base vptrsan_core)

foreach(library vptrsan_core vptrsan_heap)
  # They register exit and fork handlers, so they must stay even if their user is unloaded.
  target_link_options(${library} PRIVATE LINKER:-z,now,-z,nodelete,-z,defs,--as-needed)
  set_target_properties(${library} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endforeach()

# -lvptrsan brings both.
file(WRITE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libvptrsan.so "INPUT(-lvptrsan_heap -lvptrsan_core)\n")
