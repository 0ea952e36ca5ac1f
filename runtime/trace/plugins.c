/* trace/plugins.c: remembers the libraries that the program has opened and closed. */
#include "trace/plugins.h"
#include "os/files.h"
#include "os/lock.h"
#include "os/pages.h"
#include "os/process.h"

/* Past the first limit the oldest unloaded library is forgotten, and past the second its file is
 * closed. */
enum { MAX_PLUGINS = 4096, MAX_HELD_FILES = 64 };

static struct lock lock;
static struct plugin *plugins;
static size_t count, next_victim;
static unsigned generation;
static long lender;
/* These list the plugins that are loaded, and those that have a descriptor, each from the oldest
 * on. */
static struct list {
  struct plugin *items[MAX_PLUGINS];
  size_t count;
} loaded, holders;

static void remove_from(struct list *list, const struct plugin *plugin) {
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i] != plugin)
      list->items[kept++] = list->items[i];
  list->count = kept;
}

static void close_file(struct plugin *plugin) {
  kept_files_close(&plugin->file);
  remove_from(&holders, plugin);
}

#define FOR_EACH_PLUGIN(each)                                                                      \
  for (struct plugin *each = plugins;                                                              \
       (each) < plugins + __atomic_load_n(&count, __ATOMIC_ACQUIRE); (each)++)

static bool is_same(const struct plugin *plugin, const struct module *module) {
  return !plugin->is_unloaded && plugin->module.begin == module->begin &&
         plugin->module.end == module->end && slice_is(slice_of(plugin->path), module->path);
}

static size_t size_of(const struct plugin *plugin) {
  return round_up(plugin->module.end, PAGE_BYTES) - plugin->module.begin;
}

static struct plugin *take_entry(void) {
  if (count < MAX_PLUGINS)
    return &plugins[count];
  for (size_t tried = 0; tried < MAX_PLUGINS; tried++) {
    struct plugin *old = &plugins[next_victim++ % MAX_PLUGINS];
    if (!old->is_unloaded)
      continue;
    if (old->is_reserved)
      pages_unmap((void *)old->module.begin, size_of(old));
    close_file(old);
    return old;
  }
  return NULL;
}

/* Loads of one build share a descriptor, which the latest of them owns. */
static struct kept_file take_file(const struct plugin *plugin) {
  struct plugin *oldest = NULL;
  for (size_t i = 0; i < holders.count; i++) {
    struct plugin *other = holders.items[i];
    if (other->version == plugin->version) {
      const struct kept_file file = other->file;
      other->file = (struct kept_file){0};
      remove_from(&holders, other);
      return file;
    }
    oldest = !oldest && other->is_unloaded ? other : oldest;
  }
  if (holders.count >= MAX_HELD_FILES && oldest)
    close_file(oldest);
  const int descriptor = holders.count < MAX_HELD_FILES ? files_open(plugin->path) : -1;
  return descriptor >= 0 ? kept_files_keep(descriptor) : (struct kept_file){0};
}

static bool is_known(const struct module *module) {
  for (size_t i = 0; i < loaded.count; i++)
    if (is_same(loaded.items[i], module))
      return true;
  return false;
}

void plugins_add(const struct module *module, bool holds_file) {
  if (!module->path[0] || !lock_acquire(&lock))
    return;
  pages_reserve_once((void **)&plugins, MAX_PLUGINS * sizeof *plugins, "plugins");
  struct plugin *plugin =
      slice_of(module->path).size >= sizeof plugins->path || is_known(module) ? NULL : take_entry();
  if (plugin) {
    *plugin = (struct plugin){.module = *module, .version = kept_files_version_at(module->path)};
    bytes_copy(plugin->path, module->path, slice_of(module->path).size);
    plugin->module.path = plugin->path;
    if (holds_file)
      plugin->file = take_file(plugin);
    if (plugin->file.descriptor)
      holders.items[holders.count++] = plugin;
    loaded.items[loaded.count++] = plugin;
    __atomic_store_n(&count, min_size(count + 1, MAX_PLUGINS), __ATOMIC_RELEASE);
  }
  lock_release(&lock);
}

void plugins_sweep(trace_id dlclose_trace) {
  if (!lock_acquire(&lock))
    return;
  for (size_t i = loaded.count; i--;) {
    struct plugin *plugin = loaded.items[i];
    struct module now;
    if (modules_find(plugin->module.begin, &now) && now.bias == plugin->module.bias &&
        now.end == plugin->module.end)
      continue;
    remove_from(&loaded, plugin);
    plugin->is_unloaded = true;
    plugin->unloaded = dlclose_trace;
    plugin->is_reserved = pages_block(plugin->module.begin, size_of(plugin));
    __atomic_add_fetch(&generation, 1, __ATOMIC_RELAXED);
  }
  lock_release(&lock);
}

void plugins_after_fork(void) { lock_release(&lock); }

const struct plugin *plugins_find(uintptr_t address) {
  struct module now;
  const bool is_mapped = modules_find(address, &now);
  const struct plugin *found = NULL;
  FOR_EACH_PLUGIN(plugin) {
    if (is_mapped ? is_same(plugin, &now)
                  : is_within(address, plugin->module.begin, size_of(plugin)))
      found = plugin;
  }
  return found;
}

void plugins_borrow_files(long process) { lender = process; }

bool plugins_add_readable_path(struct text *out, const struct plugin *plugin) {
  if (kept_files_version_at(plugin->path) == plugin->version) {
    text_add_raw(out, slice_of(plugin->path));
    return true;
  }
  FOR_EACH_PLUGIN(other) {
    TEXT_ON_STACK(path, 64);
    if (!other->file.descriptor || other->version != plugin->version)
      continue;
    kept_files_add_path(&path, other->file, lender ? lender : process_id());
    if (kept_files_version_at(path.data) == plugin->version) {
      text_add_raw(out, text_slice(&path));
      return true;
    }
  }
  return false;
}

unsigned plugins_generation(void) { return __atomic_load_n(&generation, __ATOMIC_RELAXED); }
