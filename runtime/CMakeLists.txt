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

# These keep no state, so each shared library has a copy.
add_library(vptrsan_base STATIC
  base/bytes.c base/sort.c base/text.c os/files.c os/modules.c os/process.c objects/layout.c
  shadow/globals.c)

add_library(vptrsan_core_layers STATIC
  base/options.c
  os/debugger.c os/output.c os/pages.c os/stack_switch.S os/threads.c
  trace/depot.c trace/symbolize.c trace/unwind.c
  shadow/shadow.c
  objects/classes.c objects/classify.c objects/pools.c objects/registry.c objects/vtables.c
  report/describe_object.c report/describe_place.c report/draw.c report/finding.c report/json.c
  report/leaks.c report/print.c report/report.c report/rules.c report/suppressions.c)

add_library(vptrsan_heap_layers STATIC
  shadow/frames.c shadow/side_stack.c
  heap/cache.c heap/heap.c heap/large.c heap/leak.c heap/paged.c heap/quarantine.c heap/roots.c
  heap/slab.c heap/stomp.c heap/world.c)

foreach(layers vptrsan_base vptrsan_core_layers vptrsan_heap_layers)
  target_link_libraries(${layers} PUBLIC vptrsan_runtime_flags)
endforeach()

add_library(vptrsan_core SHARED
  entry/core/common_interface.c entry/core/containers.c entry/core/lifetime.c entry/core/modules.c
  entry/core/pools.c entry/core/start.c entry/core/vcall.c entry/core/vcall.S)
target_link_libraries(vptrsan_core PRIVATE
  $<LINK_LIBRARY:WHOLE_ARCHIVE,vptrsan_core_layers> vptrsan_base)
target_link_options(vptrsan_core PRIVATE -static-libgcc LINKER:-Bsymbolic-functions)

add_library(vptrsan_heap SHARED
  entry/heap/access.c entry/heap/access.S entry/heap/allocate.c entry/heap/allocator_interface.c
  entry/heap/asan_interface.c entry/heap/formats.c entry/heap/frames.c entry/heap/intercept.c
  entry/heap/io.c entry/heap/leak_check.c entry/heap/library.c entry/heap/malloc.c
  entry/heap/mappings.c entry/heap/new_delete.c entry/heap/objects.c entry/heap/printf.c
  entry/heap/profile.c entry/heap/signals.c entry/heap/start.c entry/heap/statistics.c
  entry/heap/string.c entry/heap/thread.c)
target_link_libraries(vptrsan_heap PRIVATE vptrsan_heap_layers vptrsan_base vptrsan_core)

foreach(library vptrsan_core vptrsan_heap)
  # They register exit and fork handlers, so they must stay even if their user is unloaded.
  target_link_options(${library} PRIVATE LINKER:-z,now,-z,nodelete,-z,defs,--as-needed)
  set_target_properties(${library} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endforeach()

# -lvptrsan brings both.
file(WRITE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libvptrsan.so "INPUT(-lvptrsan_heap -lvptrsan_core)\n")
