/* os/linux/symbols.c: reads and changes the dynamic symbols and relocations of loaded ELF modules.
 */
#include "os/symbols.h"
#include "base/bits.h"
#include "base/bytes.h"
#include "os/linux/elf_symbols.h"
#include "os/linux/syscall.h"
#include "os/pages.h"
#include <link.h>
#include <sys/mman.h>

/* These are the relocations that put a symbol's address in a word. */
#ifdef __aarch64__
enum { PLT_SLOT = R_AARCH64_JUMP_SLOT, GOT_SLOT = R_AARCH64_GLOB_DAT, DATA_WORD = R_AARCH64_ABS64 };
#else
enum { PLT_SLOT = R_X86_64_JUMP_SLOT, GOT_SLOT = R_X86_64_GLOB_DAT, DATA_WORD = R_X86_64_64 };
#endif

struct module_walk {
  bool (*visit)(const symbols_module *module, void *context);
  void *context;
};

static int visit_module(struct dl_phdr_info *info, size_t size, void *context) {
  (void)size;
  const struct module_walk *walk = context;
  const symbols_module module = {info->dlpi_name, info->dlpi_addr, info->dlpi_phdr,
                                 info->dlpi_phnum};
  return walk->visit(&module, walk->context);
}

bool symbols_any_module(bool (*visit)(const symbols_module *module, void *context), void *context) {
  return dl_iterate_phdr(visit_module, &(struct module_walk){visit, context});
}

static const Elf64_Phdr *segments_end(const symbols_module *module) {
  return (const Elf64_Phdr *)module->segments + module->segment_count;
}

static const Elf64_Phdr *segment_at(const symbols_module *module, Elf64_Word type,
                                    uintptr_t address) {
  for (const Elf64_Phdr *at = module->segments; at < segments_end(module); at++)
    if (at->p_type == type && is_within(address, module->bias + at->p_vaddr, at->p_memsz))
      return at;
  return NULL;
}

bool symbols_module_holds(const symbols_module *module, uintptr_t address) {
  return segment_at(module, PT_LOAD, address);
}

struct search {
  uintptr_t address;
  symbols_module *found;
};

static bool match_module(const symbols_module *module, void *context) {
  const struct search *search = context;
  *search->found = *module;
  return symbols_module_holds(module, search->address);
}

bool symbols_find_module(uintptr_t address, symbols_module *module) {
  return symbols_any_module(match_module, &(struct search){address, module});
}

static uintptr_t dynamic_value(const symbols_module *module, Elf64_Sxword tag) {
  for (const Elf64_Phdr *at = module->segments; at < segments_end(module); at++)
    for (const Elf64_Dyn *entry = (const Elf64_Dyn *)(module->bias + at->p_vaddr);
         at->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag == tag)
        return entry->d_un.d_val;
  return 0;
}

/* Returns the table that a dynamic entry points to. The loader has already relocated the entry,
 * unless the dynamic section is read-only. */
static const void *dynamic_table(const symbols_module *module, Elf64_Sxword tag) {
  const uintptr_t value = dynamic_value(module, tag);
  return (const void *)(value && value < module->bias ? value + module->bias : value);
}

/* A GNU hash table lists a module's exports in chains. The low bit of a hash ends a chain. */
struct exports {
  const Elf64_Sym *symbols;
  const char *names;
  uint32_t bucket_count;
  const uint32_t *buckets, *hashes; /* `hashes` is indexed like `symbols`. */
};

static struct exports exports_of(const symbols_module *module) {
  const struct {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    uint64_t filter[];
  } *table = dynamic_table(module, DT_GNU_HASH);
  const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
  if (!table || !symbols)
    return (struct exports){0};
  const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
  return (struct exports){symbols, dynamic_table(module, DT_STRTAB), table->bucket_count, buckets,
                          buckets + table->bucket_count - table->first_symbol};
}

static uint32_t next_in_chain(const struct exports *exports, uint32_t index) {
  return exports->hashes[index] & 1 ? 0 : index + 1;
}

static uint32_t hash_of(const char *name) {
  uint32_t hash = 5381;
  for (const char *at = name; *at; at++)
    hash = hash * 33 + (uint8_t)*at;
  return hash;
}

static bool is_defined_function(const Elf64_Sym *symbol) {
  return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

static const Elf64_Sym *look_up(const symbols_module *module, const char *name) {
  const struct exports exports = exports_of(module);
  if (!exports.bucket_count)
    return NULL;
  const uint32_t hash = hash_of(name);
  for (uint32_t i = exports.buckets[hash % exports.bucket_count]; i; i = next_in_chain(&exports, i))
    if ((exports.hashes[i] | 1) == (hash | 1) && is_defined_function(&exports.symbols[i]) &&
        slice_is(slice_of(name), exports.names + exports.symbols[i].st_name))
      return &exports.symbols[i];
  return NULL;
}

void symbols_for_each_definition(const symbols_module *module, const char *name,
                                 void (*visit)(const Elf64_Sym *symbol, void *context),
                                 void *context) {
  const struct exports exports = exports_of(module);
  if (!exports.bucket_count)
    return;
  for (uint32_t i = exports.buckets[hash_of(name) % exports.bucket_count]; i;
       i = next_in_chain(&exports, i))
    if (exports.symbols[i].st_shndx != SHN_UNDEF &&
        slice_is(slice_of(name), exports.names + exports.symbols[i].st_name))
      visit(&exports.symbols[i], context);
}

struct version_search {
  const symbols_module *module;
  const char *found;
};

static void note_default_version(const Elf64_Sym *symbol, void *context) {
  struct version_search *search = context;
  const struct exports exports = exports_of(search->module);
  const Elf64_Versym *numbers = dynamic_table(search->module, DT_VERSYM);
  /* The number of any other version has its top bit set, and so matches no definition. */
  for (const Elf64_Verdef *at = numbers ? dynamic_table(search->module, DT_VERDEF) : NULL; at;
       at = at->vd_next ? (const Elf64_Verdef *)((const char *)at + at->vd_next) : NULL)
    if (at->vd_ndx == numbers[symbol - exports.symbols] && !(at->vd_flags & VER_FLG_BASE))
      search->found =
          exports.names + ((const Elf64_Verdaux *)((const char *)at + at->vd_aux))->vda_name;
}

const char *symbols_default_version(const symbols_module *module, const char *name) {
  struct version_search search = {module, NULL};
  symbols_for_each_definition(module, name, note_default_version, &search);
  return search.found;
}

uintptr_t symbols_find(const symbols_module *module, const char *name) {
  const Elf64_Sym *symbol = look_up(module, name);
  return symbol ? module->bias + symbol->st_value : 0;
}

bool symbols_is_weak(const symbols_module *module, const char *name) {
  const Elf64_Sym *symbol = look_up(module, name);
  return symbol && ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
}

void symbols_for_each_export(const symbols_module *module,
                             void (*visit)(const char *name, uintptr_t address, void *context),
                             void *context) {
  const struct exports exports = exports_of(module);
  for (uint32_t bucket = 0; bucket < exports.bucket_count; bucket++)
    for (uint32_t i = exports.buckets[bucket]; i; i = next_in_chain(&exports, i))
      if (is_defined_function(&exports.symbols[i]))
        visit(exports.names + exports.symbols[i].st_name,
              module->bias + exports.symbols[i].st_value, context);
}

size_t symbols_size_of_variable(const symbols_module *module, uintptr_t address) {
  const struct exports exports = exports_of(module);
  for (uint32_t bucket = 0; bucket < exports.bucket_count; bucket++)
    for (uint32_t i = exports.buckets[bucket]; i; i = next_in_chain(&exports, i))
      if (ELF64_ST_TYPE(exports.symbols[i].st_info) == STT_OBJECT &&
          module->bias + exports.symbols[i].st_value == address)
        return exports.symbols[i].st_size;
  return 0;
}

/* A reference is a word that the loader fills with a symbol's address. */
struct reference {
  const symbols_module *user;
  const uintptr_t *slot;
  const Elf64_Sym *symbol;
  const char *name;
  bool is_call; /* Only the PLT reads the word. */
};

/* Calls `visit` for each reference of the module, until it returns true. Returns whether it did. */
static bool any_reference(const symbols_module *module,
                          bool (*visit)(const struct reference *reference, const void *context),
                          const void *context) {
  static const Elf64_Sxword tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
  const Elf64_Sym *symbols = dynamic_table(module, DT_SYMTAB);
  const char *names = dynamic_table(module, DT_STRTAB);
  for (size_t t = 0; t < COUNT_OF(tables); t++) {
    const Elf64_Rela *entries = dynamic_table(module, tables[t][0]);
    const size_t count = entries ? dynamic_value(module, tables[t][1]) / sizeof *entries : 0;
    /* Skip the relative relocations. They come first, name no symbol, and may be very many. */
    for (size_t i = tables[t][0] == DT_RELA ? dynamic_value(module, DT_RELACOUNT) : 0; i < count;
         i++) {
      const unsigned type = ELF64_R_TYPE(entries[i].r_info);
      if (entries[i].r_addend || (type != PLT_SLOT && type != GOT_SLOT && type != DATA_WORD))
        continue;
      const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
      const struct reference reference = {module,
                                          (const uintptr_t *)(module->bias + entries[i].r_offset),
                                          symbol, names + symbol->st_name, type == PLT_SLOT};
      if (visit(&reference, context))
        return true;
    }
  }
  return false;
}

static bool is_import(const struct reference *reference, const void *prefix) {
  struct slice name = slice_of(reference->name);
  return reference->symbol->st_shndx == SHN_UNDEF && slice_consume(&name, prefix);
}

bool symbols_imports(const symbols_module *module, const char *prefix) {
  return any_reference(module, is_import, prefix);
}

/* A call slot counts too if its symbol has a value, because a non-PIE executable uses its PLT entry
 * as the function's address. */
static bool is_address_of(const struct reference *reference, const void *name) {
  return (!reference->is_call || reference->symbol->st_value) &&
         slice_is(slice_of(reference->name), name);
}

bool symbols_takes_address(const symbols_module *module, const char *name) {
  return any_reference(module, is_address_of, name);
}

struct reference_search {
  bool (*is_wanted)(const char *name, const void *context);
  const void *context;
  const char **found;
};

static bool is_wanted_reference(const struct reference *reference, const void *context) {
  const struct reference_search *search = context;
  *search->found = reference->name;
  return search->is_wanted(reference->name, search->context);
}

const char *symbols_find_reference(const symbols_module *module,
                                   bool (*is_wanted)(const char *name, const void *context),
                                   const void *context) {
  const char *found = NULL;
  return any_reference(module, is_wanted_reference,
                       &(struct reference_search){is_wanted, context, &found})
             ? found
             : NULL;
}

static int protection_of(const symbols_module *module, uintptr_t address) {
  /* The loader makes a page read-only only if the RELRO segment covers its last byte. */
  if (segment_at(module, PT_GNU_RELRO, address | (PAGE_BYTES - 1)))
    return PROT_READ;
  const Elf64_Phdr *segment = segment_at(module, PT_LOAD, address);
  const Elf64_Word flags = segment ? segment->p_flags : 0;
  return PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
}

static void overwrite(const symbols_module *module, const uintptr_t *word, uintptr_t value) {
  const uintptr_t page = round_down((uintptr_t)word, PAGE_BYTES);
  const int protection = protection_of(module, (uintptr_t)word);
  if (SYSCALL(SYS_mprotect, page, PAGE_BYTES, protection | PROT_WRITE) != 0)
    return;
  *(uintptr_t *)word = value;
  SYSCALL(SYS_mprotect, page, PAGE_BYTES, protection);
}

struct redirection {
  const char *name;
  uintptr_t from, to; /* A `from` of 0 matches any binding. */
};

/* The name must match as well as the address, because an allocator may export one function as both
 * free and operator delete. */
static bool rebind_reference(const struct reference *reference, const void *context) {
  const struct redirection *redirection = context;
  if ((!redirection->from || word_at((uintptr_t)reference->slot) == redirection->from) &&
      slice_is(slice_of(reference->name), redirection->name))
    overwrite(reference->user, reference->slot, redirection->to);
  return false;
}

void symbols_bind(const symbols_module *module, const char *name, uintptr_t target) {
  any_reference(module, rebind_reference, &(struct redirection){name, 0, target});
}

static bool rebind_module(const symbols_module *user, void *redirection) {
  return any_reference(user, rebind_reference, redirection);
}

void symbols_redirect(const symbols_module *module, const char *name, uintptr_t target) {
  const Elf64_Sym *symbol = look_up(module, name);
  if (!symbol)
    return;
  struct redirection redirection = {name, module->bias + symbol->st_value, target};
  overwrite(module, &symbol->st_value, target - module->bias);
  symbols_any_module(rebind_module, &redirection);
}
