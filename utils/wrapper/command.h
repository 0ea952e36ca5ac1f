/* wrapper/command.h: works out what a clang command line will do. It reads only the arguments,
 * opens no file and cannot fail. A command that must be left alone, such as --version, yields all
 * zeroes. */
#pragma once
#include "common/list.h"
#include <stdbool.h>

struct command {
  bool compiles;             /* At least one input goes through the front end. */
  bool links;                /* The command makes an executable or a shared library. */
  bool preprocesses;         /* The command has -E. */
  bool shared;               /* The command has -shared. */
  bool fuzzes;               /* The command has -fsanitize=fuzzer. */
  bool has_relative_vtables; /* The command asks for relative vtables, which are not supported. */
  bool asks_for_leak_check;  /* The command has -fsanitize=leak. */
  /* The name of the C++ library if clang will link it statically, or else null. */
  const char *static_cxx_library;
  const char *heap_owner;    /* The enabled sanitizer that has its own malloc, or null. */
  const char *static_option; /* The option that asks for a static link, or null. */
  /* The index of the first library that the runtime must precede, or else the argument count. */
  size_t runtime_position;
};

/* Returns whether the argument after `option` is its value, even if that looks like an option. */
bool command_takes_value(const char *option);

/* Describes a command. `arguments` must hold no program name, response file or "--", and must
 * outlive the result, which points into it. */
struct command command_read(const struct list *arguments);
