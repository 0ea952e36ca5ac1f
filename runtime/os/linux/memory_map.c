/* os/linux/memory_map.c: parses the lists of mappings in /proc. It reads those of
 * /proc/thread-self, because those of /proc/self are empty once the main thread has exited. */
#include "os/memory_map.h"
#include "os/files.h"

static bool is_device(struct slice name) {
  return (slice_consume(&name, "/dev/") && !slice_consume(&name, "zero") &&
          !slice_consume(&name, "shm/")) ||
         slice_consume(&name, "[v") || slice_consume(&name, "anon_inode:");
}

/* Parses a line of the form "BEGIN-END PERMISSIONS OFFSET DEVICE INODE NAME". */
static bool parse_mapping(struct slice line, struct mapping *mapping) {
  if (!slice_to_number(slice_next(&line, '-'), 16, &mapping->begin) ||
      !slice_to_number(slice_next(&line, ' '), 16, &mapping->end))
    return false;
  const struct slice permissions = slice_next(&line, ' ');
  mapping->is_readable = slice_contains(permissions, "r");
  mapping->is_writable = slice_contains(permissions, "w");
  mapping->is_executable = slice_contains(permissions, "x");
  for (int skipped = 0; skipped < 3; skipped++)
    slice_next(&line, ' ');
  mapping->name = slice_trim(line);
  mapping->is_file = mapping->name.size && mapping->name.data[0] == '/';
  mapping->is_main_stack = slice_is(mapping->name, "[stack]");
  mapping->is_device = is_device(mapping->name);
  return true;
}

struct mapping_walk {
  bool (*visit)(const struct mapping *mapping, void *context);
  void *context;
};

static bool read_maps_line(struct slice line, void *context) {
  const struct mapping_walk *walk = context;
  struct mapping mapping;
  return !parse_mapping(line, &mapping) || walk->visit(&mapping, walk->context);
}

const char *memory_map_for_each(bool (*visit)(const struct mapping *mapping, void *context),
                                void *context) {
  return files_for_each_line("/proc/thread-self/maps", read_maps_line,
                             &(struct mapping_walk){visit, context})
             ? NULL
             : "/proc/self/maps cannot be opened (is /proc mounted, and a descriptor free?)";
}

struct use_walk {
  void (*visit)(const struct mapping_use *use, void *context);
  void *context;
  struct mapping current; /* The mapping whose lines are being read. */
  bool has_written_pages;
};

/* In smaps, each mapping has several lines. The first is as in maps, and the last has its flags. */
static bool read_smaps_line(struct slice line, void *context) {
  struct use_walk *walk = context;
  struct mapping next;
  if (slice_consume(&line, "Anonymous:") || slice_consume(&line, "Swap:")) {
    walk->has_written_pages |= !slice_is(slice_trim(line), "0 kB");
  } else if (slice_consume(&line, "VmFlags:")) {
    const struct mapping_use use = {.begin = walk->current.begin,
                                    .end = walk->current.end,
                                    .is_shared = slice_contains(line, " sh"),
                                    .is_sealed =
                                        walk->has_written_pages && !slice_contains(line, " wr")};
    if (!walk->current.is_device && !slice_contains(line, " io") && !slice_contains(line, " pf"))
      walk->visit(&use, walk->context);
  } else if (parse_mapping(line, &next)) {
    walk->current = next;
    walk->has_written_pages = false;
  }
  return true;
}

void memory_map_for_each_use(void (*visit)(const struct mapping_use *use, void *context),
                             void *context) {
  files_for_each_line("/proc/thread-self/smaps", read_smaps_line,
                      &(struct use_walk){.visit = visit, .context = context});
}
