// The functions of compiler-rt's public headers, in a C program that loads no C++ library.
// RUN: %vptrsan_cc -g %s -o %t && ldd %t | not grep 'c++'
// DEFINE: %{check} = %t 2>&1 | FileCheck %s && rm -f %t.log.* && \
// DEFINE:   not %t %t.log | FileCheck %s --check-prefix=DEATH && cat %t.log.* | FileCheck %s --check-prefix=LOG
// RUN: %{check}
// UBSan's runtime has its own definitions of several.
// RUN: %vptrsan_cc -g -fsanitize=undefined %s -o %t && %{check}
#include <assert.h>
#include <sanitizer/allocator_interface.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t hooked_bytes, hooked_frees;
static int table[4];

static void on_malloc(const volatile void *block, size_t size) { hooked_bytes += block ? size : 0; }
static void on_free(const volatile void *block) { hooked_frees += __sanitizer_get_ownership(block); }
static void on_death(void) { write(STDOUT_FILENO, "dying\n", 6); } // DEATH: dying

static void check_allocator(void) {
  assert(__sanitizer_install_malloc_and_free_hooks(on_malloc, on_free));
  const size_t before = __sanitizer_get_current_allocated_bytes();
  char *block = malloc(100);
  assert(hooked_bytes == 100 && __sanitizer_get_current_allocated_bytes() == before + 100);
  assert(__sanitizer_get_ownership(block) && !__sanitizer_get_ownership(block + 1));
  assert(!__sanitizer_get_ownership(table) && !__sanitizer_get_ownership(NULL));
  assert(__sanitizer_get_allocated_begin(block + 99) == block);
  assert(__sanitizer_get_allocated_size(block) == 100 && __sanitizer_get_allocated_size_fast(block) == 100);
  assert(__sanitizer_get_estimated_allocated_size(100) == 100);
  assert(__sanitizer_get_heap_size() >= before + 100 + __sanitizer_get_unmapped_bytes());
  assert(__sanitizer_verify_contiguous_container(block, block + 100, block + 100));
  assert(!__sanitizer_contiguous_container_find_bad_address(block, block + 100, block + 100));
  free(block);
  assert(hooked_frees == 1 && __sanitizer_get_current_allocated_bytes() == before);

  for (int i = 0; i < 10000; i++) free(malloc(200));
  const size_t held = __sanitizer_get_free_bytes();
  __sanitizer_purge_allocator();
  assert(__sanitizer_get_free_bytes() < held);
}

static void check_symbols(void) {
  char text[512];
  __sanitizer_symbolize_pc(__builtin_return_address(0), "%f %s:%l", text, sizeof text);
  assert(!text[strlen(text) + 1]);
  fprintf(stderr, "called from %s\n", text);
  __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", text, 3);
  assert(strcmp(text, "ma") == 0 || strcmp(text, "m") == 0);
  __sanitizer_symbolize_global(&table[1], "%g", text, sizeof text);
  assert(strcmp(text, "table") == 0);
  void *offset = NULL;
  assert(__sanitizer_get_module_and_offset_for_pc(__builtin_return_address(0), text, sizeof text, &offset));
  assert(strstr(text, "interfaces.c.tmp") && offset);
  __sanitizer_print_stack_trace();
}

int main(int argc, char **argv) {
  char *block = calloc(1, 12345);
  if (argc > 1) {
    __sanitizer_set_report_path(argv[1]);
    assert(strstr(__sanitizer_get_report_path(), argv[1]));
    __sanitizer_set_death_callback(on_death);
    __sanitizer_unaligned_load32(block + 12342);
    // LOG: ERROR: VptrSanitizer: heap-buffer-overflow
    // LOG: #0 {{.*}} main {{.*}}.c:[[@LINE-2]]
  }
  check_allocator();
  check_symbols();
  // CHECK: called from main {{.*}}interfaces.c:[[@LINE-1]]
  // CHECK: check_symbols
  // CHECK-NEXT: main {{.*}}interfaces.c:[[@LINE-3]]
  __sanitizer_unaligned_store64(block + 12337, 0x0102030405060708);
  assert(__sanitizer_unaligned_load16(block + 12343) == 0x0102);
  __sanitizer_print_memory_profile(100, 1); // CHECK: 12345
  __sanitizer_sandbox_on_notify(NULL);
  const int first = __sanitizer_acquire_crash_state(), second = __sanitizer_acquire_crash_state();
  assert(first && !second);
  free(block);
}
