/* objects/struct_users.c: remembers which loaded source files share which structs, and finds those
 * that disagree. */
#include "objects/struct_users.h"
#include "os/lock.h"
#include "os/pages.h"

enum { BUCKET_BITS = 14 };
#define CHUNK_BYTES (256 * KB)

/* A bucket lists one node for each distinct definition. That node heads the list of all the files
 * with the same definition, so a file that agrees with the others costs constant time. */
struct node {
  const struct vptrsan_shared_struct *entry;
  const struct vptrsan_module *module;
  struct node *next_definition, *next_user;
  bool is_reported;
};

static struct node *buckets[1 << BUCKET_BITS], *unused;
/* A thread may open a library while the executable's own constructors run. */
static struct lock lock;

#define FOR_EACH_ENTRY(entry, module)                                                              \
  for (const struct vptrsan_shared_struct *entry = (module)->shared_structs.begin;                 \
       (const void *)(entry) < (module)->shared_structs.end;                                       \
       (entry) = (const void *)(vptrsan_takers(entry) + (entry)->takers))

static struct node *new_node(void) {
  static struct node *fresh, *end;
  struct node *node = unused;
  if (node) {
    unused = node->next_user;
    return node;
  }
  if (fresh == end) {
    fresh = pages_reserve(CHUNK_BYTES, "class records");
    end = fresh + CHUNK_BYTES / sizeof *fresh;
  }
  return fresh++;
}

static struct node **bucket_of(const struct vptrsan_shared_struct *entry) {
  return &buckets[entry->name * HASH_MULTIPLIER >> (64 - BUCKET_BITS)];
}

/* Returns the link to the node of the entry's definition, or to the end of the bucket. */
static struct node **definition_of(const struct vptrsan_shared_struct *entry) {
  struct node **link = bucket_of(entry);
  while (*link && ((*link)->entry->name != entry->name ||
                   !shared_structs_are_identical(&(*link)->entry->identity, &entry->identity)))
    link = &(*link)->next_definition;
  return link;
}

/* Returns the node of the entry's definition. */
static struct node *insert(const struct vptrsan_shared_struct *entry,
                           const struct vptrsan_module *module) {
  lock_acquire(&lock);
  struct node **link = definition_of(entry), *node = new_node();
  *node = (struct node){entry, module, NULL, *link ? (*link)->next_user : NULL, false};
  __atomic_store_n(*link ? &(*link)->next_user : link, node, __ATOMIC_RELEASE);
  lock_release(&lock);
  return *link;
}

static struct struct_user user_of(const struct vptrsan_shared_struct *entry) {
  return (struct struct_user){entry, (const void *)((const char *)&entry->record + entry->record)};
}

struct search {
  struct struct_conflict conflict;
  struct_users_binder *find_binding;
};

static bool are_linked(vptrsan_taker a, vptrsan_taker b, void *context) {
  struct search *search = context;
  const struct vptrsan_module *const *modules = search->conflict.modules;
  if (modules[0] == modules[1])
    return shared_structs_are_linked_statically(a, b);
  if ((a | b) & VPTRSAN_TAKER_IS_HIDDEN)
    return false;
  const vptrsan_taker hash = a & ~(vptrsan_taker)VPTRSAN_TAKER_FLAGS;
  if (b & VPTRSAN_TAKER_IS_DEFINED)
    search->conflict.function = search->find_binding(modules[0], modules[1], hash);
  if (a & VPTRSAN_TAKER_IS_DEFINED && !search->conflict.function)
    search->conflict.function = search->find_binding(modules[1], modules[0], hash);
  return search->conflict.function;
}

static bool find_conflict(const struct vptrsan_shared_struct *entry,
                          const struct vptrsan_module *module, struct search *search) {
  for (const struct node *other = *bucket_of(entry); other; other = other->next_definition) {
    if (other->entry->name != entry->name ||
        shared_structs_are_identical(&other->entry->identity, &entry->identity))
      continue;
    for (const struct node *user = other; user; user = user->next_user) {
      search->conflict = (struct struct_conflict){
          {user_of(entry).layout, user_of(user->entry).layout}, {module, user->module}, NULL};
      if (shared_structs_find_conflict(user_of(entry), user_of(user->entry), are_linked, search))
        return true;
    }
  }
  return false;
}

void struct_users_add(const struct vptrsan_module *module, struct_users_binder *find_binding,
                      void (*report)(const struct struct_conflict *conflict, const void *context),
                      const void *context) {
  struct search search = {.find_binding = find_binding};
  FOR_EACH_ENTRY(entry, module) {
    struct node *definition = insert(entry, module);
    if (!definition->is_reported && find_conflict(entry, module, &search)) {
      definition->is_reported = true;
      report(&search.conflict, context);
    }
  }
}

static void remove_users(struct node **link, const struct vptrsan_module *module) {
  struct node *const definition = *link, *const next = definition->next_definition;
  for (struct node **user = link; *user;)
    if ((*user)->module == module) {
      struct node *gone = *user;
      *user = gone->next_user;
      gone->next_user = unused;
      unused = gone;
    } else {
      user = &(*user)->next_user;
    }
  *(*link ? &(*link)->next_definition : link) = next;
}

void struct_users_remove(const struct vptrsan_module *module) {
  lock_acquire(&lock);
  FOR_EACH_ENTRY(entry, module) {
    struct node **link = definition_of(entry);
    if (*link)
      remove_users(link, module);
  }
  lock_release(&lock);
}
