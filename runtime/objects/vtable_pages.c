/* objects/vtable_pages.c: groups the vtable records by the page of their vtable. */
#include "objects/vtable_pages.h"
#include "base/bits.h"
#include "os/modules.h"

/* No two modules share a page of this size. */
#define GROUP_BYTES (4 * KB)

static struct group {
  uintptr_t vtable; /* An address in one of the page's vtables. */
  uintptr_t given_low,
      given_high; /* The other addresses that its records hold lie between these. */
  uint16_t first;
} groups[VTABLE_PAGES_MAX_ID];
static size_t group_count;
static struct link {
  uint16_t next;
  bool is_listed;
} links[VTABLE_PAGES_MAX_ID + 1];

/* The search starts at the newest group, which is the likeliest. */
static struct group *group_of(uintptr_t vtable) {
  for (struct group *group = groups + group_count; group > groups; group--)
    if (group[-1].vtable / GROUP_BYTES == vtable / GROUP_BYTES)
      return group - 1;
  groups[group_count] = (struct group){.vtable = vtable, .given_low = UINTPTR_MAX};
  return &groups[group_count++];
}

void vtable_pages_add(uint32_t id, uintptr_t vptr, uintptr_t given) {
  struct group *group = group_of(vptr - 1); /* An address point may be the end of its vtable. */
  group->given_low = given ? min_size(group->given_low, given) : group->given_low;
  group->given_high = max_size(group->given_high, given);
  if (links[id].is_listed)
    return;
  links[id] = (struct link){group->first, true};
  group->first = (uint16_t)id;
}

void vtable_pages_visit(uintptr_t begin, size_t size, vtable_pages_visitor *visit,
                        const void *context) {
  for (const struct group *group = groups; group < groups + group_count; group++)
    if (is_within(group->vtable, begin, size) ||
        (group->given_low < begin + size && group->given_high >= begin))
      for (uint32_t id = group->first; id; id = links[id].next)
        visit(id, context);
}

void vtable_pages_sweep(vtable_pages_visitor *visit, const void *context) {
  for (size_t i = group_count; i--;) {
    struct module module;
    if (modules_find(groups[i].vtable, &module))
      continue;
    for (uint32_t id = groups[i].first; id; id = links[id].next) {
      links[id].is_listed = false;
      visit(id, context);
    }
    groups[i] = groups[--group_count];
  }
}
