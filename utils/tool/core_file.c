/* tool/core_file.c: reads a core file, and brings its memory back at the addresses that it had. */
#include "tool/core_file.h"

#include "common/memory.h"
#include "tool/machine.h"
#include "tool/print.h"
#include "tool/subcommands.h"
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { ALL_ACCESS = PROT_READ | PROT_WRITE | PROT_EXEC, LAZY = MAP_PRIVATE | MAP_NORESERVE };
/* The start of an ELF file holds its build id, and a core file holds a copy of that start. */
enum { COMPARED_BYTES = 4096 };

static _Noreturn void refuse(const struct core_file *core, const char *reason) {
  errx(STATUS_ERROR, "error: %s: %s", core->path, reason);
}

static GElf_Phdr segment_at(const struct core_file *core, size_t index) {
  GElf_Phdr segment;
  if (!gelf_getphdr(core->elf, (int)index, &segment))
    refuse(core, "the core file is damaged");
  return segment;
}

/* The note holds a count and a page size, then three numbers for each mapping, and then the paths.
 */
static void read_mappings(struct core_file *core, const char *note, size_t size) {
  uint64_t head[2] = {0}, numbers[3];
  memcpy(head, note, size < sizeof head ? 0 : sizeof head);
  if (!head[0] || head[0] > (size - sizeof head) / sizeof numbers || note[size - 1])
    refuse(core, "the core file's list of mapped files is damaged");
  core->mappings = memory_require(calloc(head[0], sizeof *core->mappings));
  const char *path = note + sizeof head + head[0] * sizeof numbers;
  for (size_t i = 0; i < head[0] && path < note + size; i++, path += strlen(path) + 1) {
    memcpy(numbers, note + sizeof head + i * sizeof numbers, sizeof numbers);
    core->mappings[core->mapping_count++] =
        (struct core_mapping){numbers[0], numbers[1], numbers[2] * head[1], path};
  }
}

static uintptr_t thread_pointer_in(const GElf_Nhdr *note, const char *contents) {
  uintptr_t pointer = 0;
  if (note->n_type == MACHINE_THREAD_NOTE &&
      note->n_descsz >= MACHINE_THREAD_OFFSET + sizeof pointer)
    memcpy(&pointer, contents + MACHINE_THREAD_OFFSET, sizeof pointer);
  return pointer;
}

static void read_notes(struct core_file *core, const GElf_Phdr *segment) {
  Elf_Data *data =
      elf_getdata_rawchunk(core->elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_NHDR);
  GElf_Nhdr note;
  for (size_t at = 0, name, contents;
       data && (at = gelf_getnote(data, at, &note, &name, &contents));) {
    if (note.n_type == NT_FILE && !core->mappings)
      read_mappings(core, (const char *)data->d_buf + contents, note.n_descsz);
    if (!core->thread_pointer)
      core->thread_pointer = thread_pointer_in(&note, (const char *)data->d_buf + contents);
  }
}

struct core_file core_file_open(const char *path) {
  struct core_file core = {.path = path,
                           .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  struct stat status;
  if (core.descriptor < 0 || fstat(core.descriptor, &status) != 0)
    err(STATUS_ERROR, "error: cannot read '%s'", path);
  elf_version(EV_CURRENT);
  core.elf = S_ISREG(status.st_mode) ? elf_begin(core.descriptor, ELF_C_READ, NULL) : NULL;
  GElf_Ehdr header;
  if (!core.elf || !gelf_getehdr(core.elf, &header) || header.e_type != ET_CORE)
    refuse(&core, "this is not a core file; a compressed one must be unpacked first");
  if (header.e_machine != MACHINE_ELF)
    refuse(&core, "this is not the core file of an " MACHINE_NAME " program");
  if (elf_getphdrnum(core.elf, &core.segment_count) != 0)
    refuse(&core, "the core file is cut short");
  for (size_t i = 0; i < core.segment_count; i++) {
    const GElf_Phdr segment = segment_at(&core, i);
    if (segment.p_filesz && (segment.p_filesz > (uint64_t)status.st_size ||
                             segment.p_offset > status.st_size - segment.p_filesz))
      refuse(&core, "the core file is cut short; was `ulimit -c` too low, or the disk full?");
    if (segment.p_type == PT_NOTE)
      read_notes(&core, &segment);
  }
  if (!core.mappings || !core.thread_pointer)
    refuse(&core, "the core file lacks its list of threads or of mapped files");
  return core;
}

/* Returns false if the core file holds the start of an ELF file here, and the file now starts
 * otherwise. */
static bool is_unchanged(const struct core_file *core, const struct core_mapping *mapping) {
  char then[COMPARED_BYTES] = "", now[COMPARED_BYTES] = "";
  for (size_t i = 0; i < core->segment_count && !mapping->offset; i++) {
    const GElf_Phdr segment = segment_at(core, i);
    if (segment.p_type != PT_LOAD || segment.p_vaddr != mapping->begin || segment.p_flags & PF_W ||
        segment.p_filesz < sizeof then ||
        pread(core->descriptor, then, sizeof then, (off_t)segment.p_offset) < 0 ||
        memcmp(then, ELFMAG, SELFMAG) != 0)
      continue;
    const int file = open(mapping->path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
      return false;
    const bool is_same = read(file, now, sizeof now) >= 0 && memcmp(then, now, sizeof now) == 0;
    close(file);
    return is_same;
  }
  return true;
}

static uintptr_t value_of(Elf *library, const char *name) {
  GElf_Shdr header;
  GElf_Sym symbol;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(library, section));)
    for (int i = 0; gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM &&
                    gelf_getsym(elf_getdata(section, NULL), i, &symbol);
         i++) {
      const char *found = elf_strptr(library, header.sh_link, symbol.st_name);
      if (found && strcmp(found, name) == 0)
        return symbol.st_value;
    }
  return 0;
}

uintptr_t core_file_find_symbol(const struct core_file *core, const char *library,
                                const char *symbol) {
  for (const struct core_mapping *at = core->mappings; at < core->mappings + core->mapping_count;
       at++) {
    if (at->offset || !strstr(at->path, library))
      continue;
    const int file = is_unchanged(core, at) ? open(at->path, O_RDONLY | O_NONBLOCK) : -1;
    Elf *elf = file < 0 ? NULL : elf_begin(file, ELF_C_READ, NULL);
    const uintptr_t value = elf ? value_of(elf, symbol) : 0;
    if (!value) {
      print_escaped(stderr, "vptrsan: error: %s: %s\n", at->path,
                    elf ? "this release of the runtime cannot describe a core file"
                        : "the file is gone, or has changed since the core file was written");
      exit(STATUS_ERROR);
    }
    elf_end(elf);
    close(file);
    return at->begin + value;
  }
  return 0;
}

/* The kernel's own pages, such as [vsyscall], lie in the upper half. */
static bool is_memory(const GElf_Phdr *segment) {
  return segment->p_type == PT_LOAD && segment->p_memsz && (int64_t)segment->p_vaddr > 0;
}

static bool is_free(uint64_t begin, uint64_t size) {
  void *probe =
      mmap((void *)begin, size, PROT_NONE, LAZY | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (probe == MAP_FAILED)
    return errno != EEXIST;
  munmap(probe, size);
  return true;
}

/* Maps part of a file or, if `file` is -1, zeros. */
static void map_at(const struct core_file *core, uint64_t begin, uint64_t size, int access,
                   int file, uint64_t offset) {
  if (mmap((void *)begin, size, access, LAZY | MAP_FIXED | (file < 0 ? MAP_ANONYMOUS : 0), file,
           (off_t)offset) == MAP_FAILED)
    err(STATUS_ERROR, "error: %s: cannot map the memory at %p", core->path, (void *)begin);
}

static void map_files(const struct core_file *core) {
  const char *changed = "";
  for (const struct core_mapping *at = core->mappings; at < core->mappings + core->mapping_count;
       at++) {
    if (!is_unchanged(core, at)) {
      changed = at->path;
      print_escaped(
          stderr,
          "vptrsan: warning: %s is gone, or has changed since the core file was written, so "
          "its classes and frames may be missing or wrong\n",
          at->path);
    }
    /* Opening a device might change its state. */
    struct stat status;
    const int file =
        strcmp(at->path, changed) != 0 && stat(at->path, &status) == 0 && S_ISREG(status.st_mode)
            ? open(at->path, O_RDONLY)
            : -1;
    if (file < 0)
      continue;
    /* A file system may forbid execution, and then the file held no code. */
    struct statvfs volume;
    const bool is_data = fstatvfs(file, &volume) == 0 && volume.f_flag & ST_NOEXEC;
    map_at(core, at->begin, at->end - at->begin, is_data ? PROT_READ | PROT_WRITE : ALL_ACCESS,
           file, at->offset);
    close(file);
  }
}

/* The kernel aligns each segment in the file to a page, but gdb does not. */
static void load_contents(const struct core_file *core, const GElf_Phdr *segment) {
  char *const begin = (char *)segment->p_vaddr;
  if (mmap(begin, segment->p_filesz, ALL_ACCESS, LAZY | MAP_FIXED, core->descriptor,
           (off_t)segment->p_offset) != MAP_FAILED)
    return;
  map_at(core, segment->p_vaddr, segment->p_filesz, ALL_ACCESS, -1, 0);
  for (ssize_t done = 0, got; (size_t)done < segment->p_filesz; done += got) {
    got = pread(core->descriptor, begin + done, segment->p_filesz - done,
                (off_t)segment->p_offset + done);
    if (got <= 0)
      err(STATUS_ERROR, "error: cannot read '%s'", core->path);
  }
}

bool core_file_load(const struct core_file *core) {
  for (size_t i = 0; i < core->segment_count; i++) {
    const GElf_Phdr segment = segment_at(core, i);
    if (is_memory(&segment) && !is_free(segment.p_vaddr, segment.p_memsz))
      return false;
  }
  for (const struct core_mapping *at = core->mappings; at < core->mappings + core->mapping_count;
       at++)
    if (!is_free(at->begin, at->end - at->begin))
      return false;
  for (size_t i = 0; i < core->segment_count; i++) {
    const GElf_Phdr segment = segment_at(core, i);
    if (is_memory(&segment))
      map_at(core, segment.p_vaddr, segment.p_memsz,
             segment.p_flags & PF_R ? PROT_READ | PROT_WRITE : PROT_NONE, -1, 0);
  }
  map_files(core);
  for (size_t i = 0; i < core->segment_count; i++) {
    const GElf_Phdr segment = segment_at(core, i);
    if (is_memory(&segment) && segment.p_filesz)
      load_contents(core, &segment);
  }
  return true;
}
