/* wrapper/command.c: parses as much of clang's driver syntax as it takes to decide which flags to
 * add to a command. */
#include "wrapper/command.h"

#include "common/match.h"

static const char options_with_value[] =
    "-A -B -D -F -G -I -L -T -U -b -e -l -o -u -x -z -MF -MJ -MQ -MT -Xanalyzer -Xassembler "
    "-Xclang -Xclangas -Xcuda-fatbinary -Xcuda-ptxas -Xlinker -Xopenmp-target -Xpreprocessor "
    "-arch -ccc-gcc-name -ccc-install-dir -cxx-isystem -dependency-dot -dependency-file -dumpdir "
    "-fdebug-compilation-dir -fmodule-implementation-of -fmodules-user-build-path "
    "-ftrapv-handler -gen-cdb-fragment-path -idirafter -iframework -imacros -imultilib -include "
    "-include-pch -iprefix -iquote -isysroot -isystem -isystem-after -ivfsoverlay -iwithprefix "
    "-iwithprefixbefore -iwithsysroot -meabi -mllvm -module-dependency-dir -mthread-model "
    "-resource-dir -rpath -serialize-diagnostics -specs -stdlib++-isystem -target -vfsoverlay "
    "-working-directory --analyzer-output --assert --config --define-macro --for-linker "
    "--force-link --imacros --include --include-directory --include-directory-after "
    "--include-prefix --include-with-prefix --include-with-prefix-after "
    "--include-with-prefix-before --language --library-directory --no-system-header-prefix "
    "--output --param --prefix --print-file-name --print-prog-name --rtlib "
    "--serialize-diagnostics --specs --std --stdlib --sysroot --system-header-prefix "
    "--undefine-macro --vfsoverlay";

static const char options_without_link[] =
    "-c -S -E -M -MM -r -emit-ast -extract-api -fmodule-header -fmodule-header=system "
    "-fmodule-header=user -fsyntax-only -module-file-info -verify-pch --analyze --assemble "
    "--compile --dependencies --emit-static-lib --precompile --preprocess --user-dependencies";

static const char probes[] = "--version -help --help --help-hidden -dumpmachine -dumpversion";

static const char source_suffixes[] =
    "c i C cc CC cp cpp CPP cxx CXX c++ C++ ii ccm cppm cxxm c++m iim pcm pch gch ast "
    "m M mi mm mii S ll bc";
static const char header_suffixes[] = "h H hh hpp hxx iih";

/* These libraries define malloc or operator new, so the runtime must be linked before them. */
static const char system_libraries[] = "c stdc++ c++ c++abi supc++";

/* The runtime must also be linked before these allocators, or the linker would take malloc from
 * their archives. */
static const char *const allocators[] = {"jemalloc", "tcmalloc", "mimalloc", "tbbmalloc"};

static const char options_without_cxx_library[] =
    "-nodefaultlibs -nostdlib -nostdlib++ --no-standard-libraries";

static const char *const heap_sanitizers[] = {"address", "hwaddress", "thread", "memory"};
enum { HEAP_SANITIZERS = sizeof heap_sanitizers / sizeof *heap_sanitizers };

struct reader {
  struct command command;
  const char *language;    /* The value of the latest -x. */
  const char *cxx_library; /* The value of the latest -stdlib. */
  bool has_static_cxx_library, omits_cxx_library;
  bool sanitizers[HEAP_SANITIZERS];
  bool linker_input, stops_early, probe;
};

bool command_takes_value(const char *option) {
  return match_word(option, options_with_value) || match_prefix(option, "-Xarch_");
}

static void read_input(struct reader *reader, const char *path) {
  bool header, source;
  if (strcmp(reader->language, "none") != 0) {
    header = strstr(reader->language, "-header") != NULL;
    source = strcmp(reader->language, "assembler") != 0;
  } else {
    const char *dot = strrchr(path, '.');
    header = dot && match_word(dot + 1, header_suffixes);
    source = dot ? match_word(dot + 1, source_suffixes) : strcmp(path, "-") == 0;
  }
  reader->command.compiles |= header || source;
  reader->linker_input |= !header;
}

static void read_sanitizers(struct reader *reader, const char *names, bool on) {
  bool all = !on && match_listed(names, "all");
  for (size_t i = 0; i < HEAP_SANITIZERS; i++)
    if (all || match_listed(names, heap_sanitizers[i]))
      reader->sanitizers[i] = on;
  if (all || match_listed(names, "fuzzer"))
    reader->command.fuzzes = on;
  if (all || match_listed(names, "leak"))
    reader->command.asks_for_leak_check = on;
}

static void precede(struct reader *reader, size_t position) {
  if (position < reader->command.runtime_position)
    reader->command.runtime_position = position;
}

/* Returns whether `name`, the text after -l or "lib", is that of a well-known allocator. */
static bool is_allocator(const char *name) {
  for (size_t i = 0; i < sizeof allocators / sizeof *allocators; i++)
    if (match_prefix(name, allocators[i]))
      return true;
  return false;
}

/* Returns whether one of the comma-separated linker arguments names an allocator, by -l or by its
 * file name. */
static bool names_allocator(const char *arguments) {
  for (const char *at = arguments; *at; at++) {
    const bool starts_name = at == arguments || strchr(",/:", at[-1]);
    const char *name = match_prefix(at, "lib") ? at + 3 : match_prefix(at, "-l");
    if (starts_name && name && is_allocator(name) && name[strcspn(name, ",/")] != '/')
      return true;
  }
  return false;
}

static void read_library(struct reader *reader, const char *name, size_t position) {
  reader->linker_input = true;
  if (match_word(name, system_libraries) || is_allocator(name) || names_allocator(name))
    precede(reader, position);
}

static void read_linker_options(struct reader *reader, const char *options, size_t position) {
  reader->linker_input = true;
  reader->stops_early |= match_listed(options, "-r") || match_listed(options, "--relocatable");
  if (names_allocator(options))
    precede(reader, position);
}

static void read_pair(struct reader *reader, const char *option, const char *value,
                      size_t position) {
  if (match_word(option, "-x --language"))
    reader->language = value;
  else if (match_word(option, "-l"))
    read_library(reader, value, position);
  else if (match_word(option, "-Xlinker --for-linker"))
    read_linker_options(reader, value, position);
  else if (match_word(option, "--stdlib"))
    reader->cxx_library = value;
}

static void read_option(struct reader *reader, const char *option, size_t position) {
  const char *value;
  reader->command.preprocesses |= match_word(option, "-E --preprocess");
  reader->command.shared |= match_word(option, "-shared --shared");
  reader->has_static_cxx_library |= match_word(option, "-static-libstdc++");
  reader->omits_cxx_library |= match_word(option, options_without_cxx_library);
  if (match_word(option, options_without_link))
    reader->stops_early = true;
  else if (strstr(option, "-relative-c++-abi-vtables") && match_prefix(option, "-f"))
    reader->command.has_relative_vtables = !match_prefix(option, "-fno-");
  else if (match_word(option, "-static --static -static-pie"))
    reader->command.static_option = option;
  else if ((value = match_prefix(option, "-x")) || (value = match_prefix(option, "--language=")))
    reader->language = value;
  else if ((value = match_prefix(option, "-l")))
    read_library(reader, value, position);
  else if ((value = match_prefix(option, "-Wl,")))
    read_linker_options(reader, value, position);
  else if ((value = match_prefix(option, "-stdlib=")) ||
           (value = match_prefix(option, "--stdlib=")))
    reader->cxx_library = value;
  else if ((value = match_prefix(option, "-fsanitize=")))
    read_sanitizers(reader, value, true);
  else if ((value = match_prefix(option, "-fno-sanitize=")))
    read_sanitizers(reader, value, false);
}

static bool is_probe(const char *option) {
  return match_word(option, probes) || match_prefix(option, "-print-") ||
         match_prefix(option, "--print-");
}

struct command command_read(const struct list *arguments) {
  struct reader reader = {
      .command.runtime_position = arguments->count, .language = "none", .cxx_library = ""};
  for (size_t i = 0; i < arguments->count; i++) {
    const char *argument = arguments->items[i];
    reader.probe |= is_probe(argument);
    if (command_takes_value(argument)) {
      /* The last option lacks its value. Add no flags: the first would be taken for that value, and
       * hide clang's error. */
      if (i + 1 == arguments->count)
        return (struct command){0};
      read_pair(&reader, argument, arguments->items[i + 1], i);
      i++;
    } else if (argument[0] == '-' && argument[1]) {
      read_option(&reader, argument, i);
    } else if (argument[0]) {
      read_input(&reader, argument);
      if (names_allocator(argument))
        precede(&reader, i);
    }
  }
  if (reader.probe)
    return (struct command){0};
  reader.command.links = reader.linker_input && !reader.stops_early;
  if (reader.has_static_cxx_library && !reader.omits_cxx_library)
    reader.command.static_cxx_library = match_word(reader.cxx_library, "libc++") ? "c++" : "stdc++";
  for (size_t i = 0; i < HEAP_SANITIZERS && !reader.command.heap_owner; i++)
    if (reader.sanitizers[i])
      reader.command.heap_owner = heap_sanitizers[i];
  return reader.command;
}
