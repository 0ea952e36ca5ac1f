/* os/private_new.c: finds the modules that keep an operator new and delete to themselves. */
#include "os/private_new.h"
#include "base/bits.h"
#include "os/instructions.h"
#include "os/modules.h"
#include <link.h>

enum { MAX_MODULES = 64 }; /* Later ones replace the earliest. */

/* The loader's lock guards these. */
static struct module found[MAX_MODULES];
static size_t found_count;
static unsigned long long loads_seen;

static uintptr_t dynamic_value(const struct dl_phdr_info *file, Elf64_Sxword tag) {
  for (const Elf64_Phdr *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum;
       segment++)
    for (const Elf64_Dyn *entry = (const Elf64_Dyn *)(file->dlpi_addr + segment->p_vaddr);
         segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag == tag)
        return entry->d_un.d_val;
  return 0;
}

/* The loader has relocated the entry, unless the section is read-only. */
static const void *dynamic_table(const struct dl_phdr_info *file, Elf64_Sxword tag) {
  const uintptr_t value = dynamic_value(file, tag);
  return (const void *)(value < file->dlpi_addr ? value + file->dlpi_addr : value);
}

/* Whether the module leaves it to the loader to find a name that starts with `prefix`. */
static bool imports(const struct dl_phdr_info *file, const char *prefix) {
  static const Elf64_Sxword tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  const Elf64_Sym *symbols = dynamic_table(file, DT_SYMTAB);
  const char *names = dynamic_table(file, DT_STRTAB);
  for (size_t t = 0; t < COUNT_OF(tables); t++) {
    const Elf64_Rela *entries = dynamic_table(file, tables[t][0]);
    for (size_t i = dynamic_value(file, tables[t][1]) / sizeof *entries; i--;) {
      const size_t symbol = ELF64_R_SYM(entries[i].r_info);
      struct slice name = slice_of(symbol ? names + symbols[symbol].st_name : NULL);
      if (slice_consume(&name, prefix))
        return true;
    }
  }
  return false;
}

static bool imports_operators(const struct dl_phdr_info *file) {
  return imports(file, "_Zn") || imports(file, "_Zdl") || imports(file, "_Zda");
}

/* A stripped module still names what its operator new throws, for the sake of RTTI. */
static bool knows_bad_alloc(const struct dl_phdr_info *file) {
  for (const Elf64_Phdr *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum;
       segment++) {
    const struct slice bytes = {(const char *)(file->dlpi_addr + segment->p_vaddr),
                                segment->p_filesz};
    if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
        slice_contains(bytes, "St9bad_alloc"))
      return true;
  }
  return false;
}

static bool holds(uintptr_t address) {
  for (size_t i = 0; i < min_size(found_count, MAX_MODULES); i++)
    if (is_within(address, found[i].begin, found[i].end - found[i].begin))
      return true;
  return false;
}

static int examine(struct dl_phdr_info *file, size_t size, void *unused) {
  (void)size, (void)unused;
  struct module module;
  /* This library names the exception too, just above. */
  if (modules_find((uintptr_t)dynamic_table(file, DT_SYMTAB), &module) &&
      !is_within((uintptr_t)found, module.begin, module.end - module.begin) &&
      imports(file, "malloc") && !imports_operators(file) &&
      !(holds(module.begin) && holds(module.end - 1)) && knows_bad_alloc(file))
    found[found_count++ % MAX_MODULES] = module;
  return 0;
}

struct question {
  uintptr_t address;
  bool is_held, is_any_found;
};

/* Runs once, for the sake of the lock, which is recursive. */
static int answer(struct dl_phdr_info *file, size_t size, void *context) {
  (void)size;
  if (loads_seen != file->dlpi_adds)
    dl_iterate_phdr(examine, NULL);
  loads_seen = file->dlpi_adds;
  struct question *question = context;
  question->is_held = holds(question->address);
  question->is_any_found = found_count > 0;
  return 1;
}

static struct question ask(uintptr_t address) {
  struct question question = {.address = address};
  dl_iterate_phdr(answer, &question);
  return question;
}

bool private_new_may_allocate(uintptr_t return_address) { return ask(return_address).is_held; }

bool private_new_may_release(uintptr_t return_address, uintptr_t free_function) {
  const struct question caller = ask(return_address);
  return caller.is_held ||
         (caller.is_any_found && instructions_imported_callee(return_address) != free_function);
}
