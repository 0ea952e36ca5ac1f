/* entry/linux/deep_binding.c: points the C and C++ libraries' symbols at the runtime. */
#include "entry/linux/deep_binding.h"
#include "entry/linux/intercept.h"
#include "entry/linux/ownership.h"
#include "os/linux/elf_symbols.h"
#include "os/linux/syscall.h"
#include "os/lock.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/pages.h"
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

DECLARE_REAL(void *, dlopen, (const char *, int));

extern struct real_function __start_vptrsan_real[], __stop_vptrsan_real[];

/* Returns whether the runtime's `name` may later look up the definition in `library`, which must
 * then not lead back to the runtime. The nothrow operator new does that, and the definition that it
 * finds calls the runtime's plain new. An interceptor may call a third library's function, which
 * may do it too. */
static bool is_looked_up_later(const char *name, const symbols_module *library) {
  struct slice rest = slice_of(name);
  if (slice_consume(&rest, "_Zn") && slice_contains(rest, "nothrow_t"))
    return true;
  struct module next;
  for (const struct real_function *real = __start_vptrsan_real; real < __stop_vptrsan_real; real++)
    if (slice_is(slice_of(real->name), name))
      return modules_find((uintptr_t)real->address, &next) && next.bias != library->bias;
  return false;
}

static void set_address(const symbols_module *library, Elf64_Sym *symbol, uintptr_t address) {
  static struct lock lock;
  static bool has_told;
  const unsigned flags = modules_segment_flags((uintptr_t)symbol);
  const int protection = PROT_READ | (flags & SEGMENT_WRITABLE ? PROT_WRITE : 0) |
                         (flags & SEGMENT_EXECUTABLE ? PROT_EXEC : 0);
  const uintptr_t page = round_down((uintptr_t)symbol, PAGE_BYTES);
  const size_t size = (uintptr_t)(symbol + 1) - page;
  if (!lock_acquire(&lock))
    return;
  if (SYSCALL(SYS_mprotect, page, size, protection | PROT_WRITE) == 0) {
    /* The type is changed too, because the loader would call an indirect function's value as a
     * resolver. */
    symbol->st_info = ELF64_ST_INFO(ELF64_ST_BIND(symbol->st_info), STT_FUNC);
    symbol->st_value = address - library->bias;
    SYSCALL(SYS_mprotect, page, size, protection);
  } else {
    output_unchecked(&has_told, "a library that is loaded with RTLD_DEEPBIND will use libc's heap, "
                                "because libc's symbol table cannot be made writable.");
  }
  lock_release(&lock);
}

struct redirection {
  const symbols_module *library;
  const char *name;
  uintptr_t address;
};

static void redirect_symbol(const Elf64_Sym *symbol, void *context) {
  const struct redirection *to = context;
  if (to->library->bias + symbol->st_value != to->address && ownership_is_ours(to->name) &&
      !is_looked_up_later(to->name, to->library))
    set_address(to->library, (Elf64_Sym *)symbol, to->address);
}

/* Points every version of `name` in the library at the runtime's function, which is at `address`.
 */
static void redirect(const char *name, uintptr_t address, void *library) {
  symbols_for_each_definition(library, name, redirect_symbol,
                              &(struct redirection){library, name, address});
}

void deep_binding_prepare(void) {
  static const char *const libraries[] = {"libc.so.6", "libstdc++.so.6", "libc++.so.1",
                                          "libc++abi.so.1"};
  symbols_module self, library;
  if (!ownership_has_malloc || !symbols_find_module((uintptr_t)libraries, &self))
    return;
  for (size_t i = 0; i < COUNT_OF(libraries); i++) {
    /* The handle is never closed, so that the library stays as it has been changed. */
    void *const handle = REAL(dlopen)(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *module;
    if (handle && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&module) == 0 &&
        symbols_find_module((uintptr_t)module->l_ld, &library))
      symbols_for_each_export(&self, redirect, &library);
  }
}
