/* wrapper/command.h: works out what a clang command line will do. Touches no file. */
#pragma once
#include "common/list.h"
#include <stdbool.h>

struct command {
  bool compiles;     /* Some input goes through the front end. */
  bool links;        /* It makes an executable or a shared library. */
  bool preprocesses; /* It has -E. */
  bool shared;       /* It has -shared. */
  bool fuzzes;       /* It has -fsanitize=fuzzer. */
  bool has_relative_vtables;
  bool asks_for_leak_check; /* It has -fsanitize=leak. */
  const char
      *static_cxx_library;   /* The name of the C++ library, if clang will link it statically. */
  const char *heap_owner;    /* The sanitizer in force that has its own malloc, or null. */
  const char *static_option; /* The option that asks for a static link, or null. */
  size_t runtime_position;   /* The index of the first library that the runtime must precede, or the
                                argument count. */
};

/* Whether the argument after `option` is its value, however much it looks like an option. */
bool command_takes_value(const char *option);

/* `arguments` holds no program name, response file or "--". The result points into it. */
struct command command_read(const struct list *arguments);
