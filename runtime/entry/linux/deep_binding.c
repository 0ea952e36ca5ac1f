/* entry/linux/deep_binding.c: points the C and C++ libraries' symbols at the runtime. */
#include "entry/linux/ownership.h"
#include "os/linux/syscall.h"
#include "entry/linux/deep_binding.h"
#include "entry/linux/intercept.h"
#include "os/linux/syscall.h"
#include "os/lock.h"
#include "os/modules.h"
#include "os/output.h"
#include "os/pages.h"
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

extern struct real_function __start_vptrsan_real[], __stop_vptrsan_real[];

/* A module's dynamic symbols, by its DT_GNU_HASH table. */
struct symbol_table {
  uintptr_t bias;
  Elf64_Sym *symbols;
  const char *names;
  uint32_t bucket_count;
  const uint32_t *buckets; /* Each holds the index of its first symbol, or 0. */
  const uint32_t *hashes;  /* By symbol index. The low bit marks a bucket's last symbol. */
};

/* The loader has already added the bias to these entries. */
static struct symbol_table table_of(const struct link_map *module) {
  struct symbol_table table = {.bias = module->l_addr};
  for (const Elf64_Dyn *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_SYMTAB) {
      table.symbols = (Elf64_Sym *)entry->d_un.d_ptr;
    } else if (entry->d_tag == DT_STRTAB) {
      table.names = (const char *)entry->d_un.d_ptr;
    } else if (entry->d_tag == DT_GNU_HASH) {
      const uint32_t *header = (const uint32_t *)entry->d_un.d_ptr;
      const size_t first_hashed = header[1], filter_words = header[2];
      table.bucket_count = header[0];
      table.buckets = header + 4 + 2 * filter_words;
      table.hashes = table.buckets + table.bucket_count - first_hashed;
    }
  }
  return table;
}

static uint32_t next_in_bucket(const struct symbol_table *table, uint32_t index) {
  return table->hashes[index] & 1 ? 0 : index + 1;
}

static uint32_t first_in_bucket_of(const struct symbol_table *table, const char *name) {
  uint32_t hash = 5381;
  for (; *name; name++)
    hash = hash * 33 + (uint8_t)*name;
  return table->bucket_count ? table->buckets[hash % table->bucket_count] : 0;
}

/* Returns whether the runtime's `name` may later look up the definition in `table`, which must then not lead back to the runtime. The nothrow operator new does that, and the definition that it finds calls the runtime's plain new. An interceptor may call a third library's function, which may do it too. */
static bool is_looked_up_later(const char *name, const struct symbol_table *table) {
  struct slice rest = slice_of(name);
  if (slice_consume(&rest, "_Zn") && slice_contains(rest, "nothrow_t"))
    return true;
  struct module next;
  for (const struct real_function *real = __start_vptrsan_real; real < __stop_vptrsan_real; real++)
    if (slice_is(slice_of(real->name), name))
      return modules_find((uintptr_t)real->address, &next) && next.bias != table->bias;
  return false;
}

static void set_address(const struct symbol_table *table, Elf64_Sym *symbol, uintptr_t address) {
  static struct lock lock;
  static bool has_told;
  const unsigned flags = modules_segment_flags((uintptr_t)symbol);
  const int protection =
      PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
  const uintptr_t page = round_down((uintptr_t)symbol, PAGE_BYTES);
  const size_t size = (uintptr_t)(symbol + 1) - page;
  if (!lock_acquire(&lock))
    return;
  if (SYSCALL(SYS_mprotect, page, size, protection | PROT_WRITE) == 0) {
    /* The type is changed too, because the loader would call an indirect function's value as a resolver. */
    symbol->st_info = ELF64_ST_INFO(ELF64_ST_BIND(symbol->st_info), STT_FUNC);
    symbol->st_value = address - table->bias;
    SYSCALL(SYS_mprotect, page, size, protection);
  } else {
    output_unchecked(&has_told, "a library that is loaded with RTLD_DEEPBIND will use libc's heap, "
                                "because libc's symbol table cannot be made writable.");
  }
  lock_release(&lock);
}

/* Points every symbol called `name` at `address`. A name has one symbol for each of its versions. */
static void redirect(const struct symbol_table *table, const char *name, uintptr_t address) {
  for (uint32_t i = first_in_bucket_of(table, name); i; i = next_in_bucket(table, i)) {
    Elf64_Sym *symbol = &table->symbols[i];
    if (symbol->st_shndx != SHN_UNDEF && table->bias + symbol->st_value != address &&
        slice_is(slice_of(table->names + symbol->st_name), name) && ownership_is_ours(name) &&
        !is_looked_up_later(name, table))
      set_address(table, symbol, address);
  }
}

static void redirect_all(const struct symbol_table *table, const struct symbol_table *ours) {
  for (uint32_t bucket = 0; bucket < ours->bucket_count; bucket++)
    for (uint32_t i = ours->buckets[bucket]; i; i = next_in_bucket(ours, i))
      if (ELF64_ST_TYPE(ours->symbols[i].st_info) == STT_FUNC)
        redirect(table, ours->names + ours->symbols[i].st_name,
                 ours->bias + ours->symbols[i].st_value);
}

void deep_binding_prepare(void) {
  static const char *const libraries[] = {"libc.so.6", "libstdc++.so.6", "libc++.so.1",
                                          "libc++abi.so.1"};
  struct dl_find_object self;
  if (!ownership_has_malloc || _dl_find_object(&ownership_has_malloc, &self) != 0)
    return;
  const struct symbol_table ours = table_of(self.dlfo_link_map);
  for (size_t i = 0; i < COUNT_OF(libraries); i++) {
    /* The handle is never closed, so that the library stays as it has been changed. */
    void *const handle = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *module;
    if (handle && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&module) == 0) {
      const struct symbol_table table = table_of(module);
      redirect_all(&table, &ours);
    }
  }
}
