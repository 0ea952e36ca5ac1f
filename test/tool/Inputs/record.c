/* One class record, written out so that a test can change any part of it with -D. */
#include <vptrsan/abi.h>

#ifndef VERSION
#define VERSION VPTRSAN_CLASS_VERSION
#endif
#ifndef SIZE
#define SIZE sizeof record
#endif
#ifndef INTERNAL
#define INTERNAL 0
#endif
#ifndef HASHES /* Shape, names and order. */
#define HASHES 1, 1, 1
#endif
#ifdef ESCAPES
#define NAME "\033[2J\302\233"
#else
#define NAME "Gadget"
#endif

struct record {
  struct vptrsan_class header;
  struct vptrsan_identity identity;
  char name[64];
};

__attribute__((used, section(VPTRSAN_CLASS_SECTION), aligned(64))) static const struct record record = {
    {.version = VERSION, .record_size = SIZE, .subobjects = 1, .flags = INTERNAL, .size = 8, .name = offsetof(struct record, name)},
    {7, HASHES, 0},
    NAME,
};
