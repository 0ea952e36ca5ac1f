/* tool/program.c: finds a program, and tells whether a library can be preloaded into it. */
#include "tool/program.h"

#include "common/match.h"
#include "common/memory.h"
#include "tool/machine.h"
#include "tool/subcommands.h"
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_SCRIPT_DEPTH = 5, MAX_SCRIPT_LINE = 256 }; /* These are the kernel's limits. */

static bool is_executable(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && eaccess(path, X_OK) == 0;
}

char *program_find(const char *name) {
  if (strchr(name, '/'))
    return memory_require(strdup(name));
  const char *folders = getenv("PATH");
  for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
    int length = (int)strcspn(folder, ":");
    char *path = memory_format("%.*s/%s", length ? length : 1, length ? folder : ".", name);
    if (is_executable(path))
      return path;
    free(path);
    folder += length;
    if (!*folder)
      errx(STATUS_NOT_FOUND, "error: there is no program '%s' in PATH", name);
  }
}

/* Returns why the dynamic loader would never see LD_PRELOAD, or null. */
static const char *elf_refusal(Elf *elf) {
  GElf_Ehdr header;
  size_t segments;
  if (!gelf_getehdr(elf, &header) || elf_getphdrnum(elf, &segments) != 0)
    return "is a damaged ELF file";
  if (header.e_machine != MACHINE_ELF || header.e_ident[EI_CLASS] != ELFCLASS64)
    return "is not an " MACHINE_NAME " program";
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
    return "is an ELF file but not a program";
  for (size_t i = 0; i < segments; i++) {
    GElf_Phdr segment;
    if (!gelf_getphdr(elf, (int)i, &segment))
      return "is a damaged ELF file";
    if (segment.p_type == PT_INTERP)
      return NULL;
  }
  return "is statically linked, so its malloc cannot be replaced; link it dynamically";
}

/* Returns whether the program uses another sanitizer's runtime. Such a runtime defines malloc, and
 * may need the addresses of our shadow memory. */
static bool has_other_sanitizer(Elf *elf) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
      continue;
    Elf_Data *symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      /* An undefined weak symbol only tests whether such a runtime is present. */
      const bool is_test = symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) == STB_WEAK;
      if (name && !is_test && match_word(name, "__asan_init __tsan_init __msan_init __lsan_init"))
        return true;
    }
  }
  return false;
}

/* Returns why the dynamic loader would ignore LD_PRELOAD, or null. */
static const char *privilege_refusal(int file, mode_t mode) {
  if (mode & S_ISUID)
    return "is setuid, so the loader ignores LD_PRELOAD; run a copy without that bit";
  if (mode & S_ISGID && mode & S_IXGRP)
    return "is setgid, so the loader ignores LD_PRELOAD; run a copy without that bit";
  if (getuid() != 0 && fgetxattr(file, "security.capability", NULL, 0) > 0)
    return "has file capabilities, so the loader ignores LD_PRELOAD; run a copy without them";
  return NULL;
}

static const char *binary_refusal(int file, mode_t mode) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ, NULL);
  const char *reason = elf_refusal(elf);
  if (!reason && has_other_sanitizer(elf))
    reason =
        "is built with a sanitizer that has its own heap; run it as it is, or use a plain build";
  elf_end(elf);
  return reason ? reason : privilege_refusal(file, mode);
}

static void require(const char *path, int depth) {
  const char *role = depth ? "the script's interpreter " : "";
  int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  struct stat status;
  char start[MAX_SCRIPT_LINE + 1] = {0};
  if (file < 0 || fstat(file, &status) != 0 ||
      (S_ISREG(status.st_mode) && read(file, start, MAX_SCRIPT_LINE) < 0))
    err(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "error: cannot read %s'%s'", role,
        path);

  const char *reason = NULL;
  if (!S_ISREG(status.st_mode)) {
    reason = "is not a regular file";
  } else if (match_prefix(start, ELFMAG)) {
    reason = binary_refusal(file, status.st_mode);
  } else if (match_prefix(start, "#!")) {
    char *interpreter = start + 2 + strspn(start + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    if (strchr(interpreter, '\r'))
      reason = "has a carriage return in its #! line, which the kernel takes as part of the name";
    else if (depth == MAX_SCRIPT_DEPTH)
      reason = "is a script too, and the chain of interpreters is too long";
    else if (*interpreter)
      require(interpreter, depth + 1);
  }
  if (reason)
    errx(STATUS_CANNOT_RUN, "error: %s'%s' %s", role, path, reason);
  close(file);
}

void program_require_preloadable(const char *path) { require(path, 0); }
