/* tool/scan.c: finds the sections of class records with libelf. */
#include "tool/scan.h"

#include "common/match.h"
#include "common/memory.h"
#include "tool/print.h"
#include "tool/records.h"
#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct scan {
  struct catalog *catalog;
  const char *origin; /* FILE, or ARCHIVE(MEMBER). */
  size_t module;      /* It is 0 for an object file. */
  bool instrumented;
};

/* Prints an error about the current file. Its value is false. */
#define REFUSE(scan, format, ...)                                                                  \
  (print_escaped(stderr, "vptrsan: error: %s: " format "\n", (scan)->origin, __VA_ARGS__), false)

static bool refuse(const struct scan *scan, const char *reason) {
  return REFUSE(scan, "%s", reason);
}

static bool refuse_damaged(const struct scan *scan) {
  return REFUSE(scan, "truncated or damaged: %s", elf_errmsg(-1));
}

static bool scan_records(struct scan *scan, Elf_Scn *section, bool have_vptrs) {
  static const char *const problems[] = {
      [RECORDS_TRUNCATED] = "runs past the end of its section",
      [RECORDS_BAD_SIZE] = "has an impossible size",
      [RECORDS_BAD_TEXT] = "has malformed text",
  };
  const Elf_Data *data = elf_rawdata(section, NULL);
  if (!data)
    return refuse_damaged(scan);
  if (data->d_size && !data->d_buf)
    return refuse(scan, "holds only debug information; name the file that it was split from");
  scan->instrumented = true;
  struct records_reader reader = {.bytes = data->d_buf, .size = data->d_size};
  for (;;) {
    struct vptrsan_class *record;
    const enum records_status status = records_next(&reader, &record);
    if (status == RECORDS_END)
      return true;
    if (status == RECORDS_OTHER_VERSION)
      return REFUSE(scan, "built for ABI version %u, but this vptrsan reads up to %d; rebuild it",
                    reader.version, VPTRSAN_CLASS_VERSION);
    if (status != RECORDS_FOUND)
      return REFUSE(scan, "damaged: the class record at offset %zu %s", reader.offset,
                    problems[status]);
    if (have_vptrs || !record->subobjects)
      catalog_add(scan->catalog, record, scan->origin);
    else
      structs_add_layout(&scan->catalog->plain, record);
  }
}

static bool scan_shared_structs(struct scan *scan, Elf_Scn *section) {
  const Elf_Data *data = elf_rawdata(section, NULL);
  if (!data || (data->d_size && !data->d_buf))
    return refuse_damaged(scan);
  return structs_add_uses(&scan->catalog->plain, data->d_buf, data->d_size, scan->origin,
                          scan->module) ||
         refuse(scan, "damaged: the list of shared structs runs past the end of its section");
}

static bool scan_symbols(struct scan *scan, Elf *elf, Elf_Scn *section, size_t strings) {
  Elf_Data *data = elf_getdata(section, NULL);
  if (!data)
    return refuse_damaged(scan);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
    const char *name = elf_strptr(elf, strings, symbol.st_name);
    if (!name)
      return refuse_damaged(scan);
    scan->instrumented |= symbol.st_shndx == SHN_UNDEF && strcmp(name, "__vptrsan_add_module") == 0;
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
      structs_add_symbol(&scan->catalog->plain, name);
  }
  return true;
}

static bool check_header(struct scan *scan, Elf *elf) {
  GElf_Ehdr header;
  size_t size;
  if (!gelf_getehdr(elf, &header) || !elf_rawfile(elf, &size))
    return refuse_damaged(scan);
  if ((header.e_machine != EM_X86_64 && header.e_machine != EM_AARCH64) ||
      header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
    return refuse(scan, "not a file for x86-64 or AArch64");
  scan->module = header.e_type == ET_REL ? 0 : ++scan->catalog->modules;
  if (header.e_shoff == 0)
    return refuse(scan, "has no section headers; name a copy that is not fully stripped");
  /* libelf takes section headers that are cut off for a file with no sections. */
  size_t sections;
  if (elf_getshdrnum(elf, &sections) != 0 || sections == 0 || header.e_shoff > size ||
      (size - header.e_shoff) / sizeof(Elf64_Shdr) < sections)
    return refuse(scan, "truncated: its section headers lie past its end");
  return true;
}

static bool scan_sections(struct scan *scan, Elf *elf) {
  size_t names;
  if (elf_getshdrstrndx(elf, &names) != 0)
    return refuse_damaged(scan);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    const char *name =
        gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
    if (!name)
      return refuse_damaged(scan);
    if (strcmp(name, VPTRSAN_CLASS_SECTION) == 0 && !scan_records(scan, section, true))
      return false;
    if (strcmp(name, VPTRSAN_STRUCT_SECTION) == 0 && !scan_records(scan, section, false))
      return false;
    if (strcmp(name, VPTRSAN_SHARED_STRUCT_SECTION) == 0 && !scan_shared_structs(scan, section))
      return false;
    bool symbols = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
    if (symbols && !scan_symbols(scan, elf, section, header.sh_link))
      return false;
  }
  return true;
}

static bool starts_with(Elf *elf, const char *magic) {
  size_t size;
  const char *bytes = elf_rawfile(elf, &size);
  return bytes && size >= strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

/* A file of an unknown kind is skipped inside an archive, which also holds its own index. */
static bool scan_object(struct scan *scan, Elf *elf, bool in_archive) {
  if (elf_kind(elf) == ELF_K_ELF)
    return check_header(scan, elf) && scan_sections(scan, elf);
  if (starts_with(elf, ELFMAG))
    return refuse(scan, "truncated or damaged: its ELF header is not valid");
  if (starts_with(elf, "BC\xc0\xde"))
    return refuse(scan, "LLVM bitcode, as -flto makes; name the linked program or library");
  if (starts_with(elf, "!<thin>\n"))
    return refuse(scan, "a thin archive; name the object files that it lists");
  return in_archive || refuse(scan, "not an ELF file or an archive");
}

/* libelf takes an archive that is cut off for a shorter one. `end` is where its members ended. */
static bool is_whole_archive(Elf *archive, size_t end, size_t size) {
  size_t count = 0;
  const Elf_Arsym *index = elf_getarsym(archive, &count);
  for (size_t i = 0; index && i < count; i++)
    if (index[i].as_off >= size)
      return false;
  return end + end % 2 >= size;
}

static bool scan_archive(struct scan *scan, int file, Elf *archive, size_t size) {
  const char *path = scan->origin;
  size_t end = SARMAG;
  bool good = true;
  Elf_Cmd command = ELF_C_READ_MMAP;
  for (Elf *member; good && (member = elf_begin(file, command, archive)); elf_end(member)) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    if (header) {
      char *origin = memory_format("%s(%s)", path, header->ar_name);
      scan->origin = origin;
      good = scan_object(scan, member, true);
      scan->origin = path;
      free(origin);
      end = elf_getbase(member) + header->ar_size;
    } else {
      good = refuse_damaged(scan);
    }
    command = elf_next(member);
  }
  return good && (is_whole_archive(archive, end, size) ||
                  refuse(scan, "truncated or damaged: members of the archive are missing"));
}

static bool scan_descriptor(struct scan *scan, int file) {
  struct stat status;
  if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
    return refuse(scan, "not a regular file");
  if (status.st_size == 0)
    return refuse(scan, "the file is empty");
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  if (!elf)
    return refuse_damaged(scan);
  bool good = elf_kind(elf) == ELF_K_AR ? scan_archive(scan, file, elf, status.st_size)
                                        : scan_object(scan, elf, false);
  elf_end(elf);
  return good && (scan->instrumented ||
                  refuse(scan, "not instrumented; build it with vptrsan-clang or vptrsan-clang++"));
}

bool scan_file(const char *path, struct catalog *catalog) {
  struct scan scan = {.catalog = catalog, .origin = path};
  int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC); /* A FIFO must not block. */
  if (file < 0)
    return refuse(&scan, strerror(errno));
  bool good = scan_descriptor(&scan, file);
  close(file);
  return good;
}
