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
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(arch arch/aarch64)
  # The runtime reads its own frame records, so their return addresses must not be signed.
  target_compile_options(vptrsan_runtime_flags INTERFACE -fsigned-char -mbranch-protection=none)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(arch arch/x86_64)
  # The first step of a slow path saves only the SSE registers, so CFLAGS must not bring in wider ones.
  target_compile_options(vptrsan_runtime_flags INTERFACE -march=x86-64 -mno-avx)
else()
  message(FATAL_ERROR "vptrsan runs on x86_64 and aarch64, and not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

if(VPTRSAN_ASSERTIONS)
  target_compile_definitions(vptrsan_runtime_flags INTERFACE VPTRSAN_ASSERTIONS)
endif()

function(vptrsan_sources list)
  file(GLOB found RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS ${ARGN})
  set(${list} ${found} PARENT_SCOPE)
endfunction()

# These keep no state, so each shared library has a copy.
vptrsan_sources(base_sources
  base/bytes.c base/sort.c base/text.c os/linux/c_library.c os/linux/clock.c os/linux/files.c
  os/linux/find_object.c os/linux/futex.c os/linux/kept_files.c os/linux/memory_map.c
  os/linux/modules.c os/linux/output_path.c os/linux/process.c os/linux/signals.c os/linux/symbols.c
  ${arch}/empty_function.c ${arch}/escape.S ${arch}/fault_context.c objects/layout.c shadow/globals.c)
# The assembly of these two files is the start of entry points.
set(core_trampolines ${arch}/object_checks.S)
set(heap_trampolines ${arch}/accesses.S)
vptrsan_sources(heap_sources stack/*.c heap/*.c containers/*.c leak/*.c)
vptrsan_sources(core_sources
  base/*.c ${arch}/*.[cS] os/linux/*.c trace/*.c shadow/*.c objects/*.c members/*.c
  generations/*.c report/*.c)
list(REMOVE_ITEM core_sources ${base_sources} ${core_trampolines} ${heap_trampolines})
add_library(vptrsan_base STATIC ${base_sources})
add_library(vptrsan_core_layers STATIC ${core_sources})
add_library(vptrsan_heap_layers STATIC ${heap_sources})

foreach(layers vptrsan_base vptrsan_core_layers vptrsan_heap_layers)
  target_link_libraries(${layers} PUBLIC vptrsan_runtime_flags)
endforeach()

# These files of entry/ belong to the core library, and all others to the heap library.
set(core_entries
  entry/abi/destruction.c entry/abi/faults.c entry/abi/lifetime.c entry/abi/modules.c
  entry/abi/object_checks.c
  entry/api/common_interface.c entry/api/containers.c entry/api/debugger.c entry/api/pools.c
  entry/api/fiber_interface.c entry/api/symbolize_interface.c
  entry/linux/core_library.c entry/linux/heap_owner.c entry/linux/interface_stubs.c
  entry/linux/option_sources.c)
add_library(vptrsan_core SHARED ${core_entries} ${core_trampolines})
target_link_libraries(vptrsan_core PRIVATE
  $<LINK_LIBRARY:WHOLE_ARCHIVE,vptrsan_core_layers> vptrsan_base)
target_link_options(vptrsan_core PRIVATE -static-libgcc LINKER:-Bsymbolic-functions)

vptrsan_sources(heap_entries stats/*.c check/*.c entry/*/*.c entry/linux/libc/*.c)
list(REMOVE_ITEM heap_entries ${core_entries})
add_library(vptrsan_heap SHARED ${heap_entries} ${heap_trampolines})
target_link_libraries(vptrsan_heap PRIVATE vptrsan_heap_layers vptrsan_base vptrsan_core)
target_link_options(vptrsan_heap PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/linux/libc/versions.map)

foreach(library vptrsan_core vptrsan_heap)
  # They register exit and fork handlers, so they must stay even if their user is unloaded.
  target_link_options(${library} PRIVATE LINKER:-z,now,-z,nodelete,-z,defs,--as-needed)
  set_target_properties(${library} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
endforeach()

# -lvptrsan brings both.
file(WRITE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libvptrsan.so "INPUT(-lvptrsan_heap -lvptrsan_core)\n")
