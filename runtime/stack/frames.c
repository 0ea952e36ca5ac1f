/* stack/frames.c: finds the block of locals at a stack address, and decides whether its poison is
 * stale. */
#include "stack/frames.h"
#include "os/modules.h"
#include "os/pages.h"
#include "shadow/instrumented.h"
#include "stack/fake_stack.h"
#include "stack/returned.h"
#include "stack/seals.h"
#include "trace/live_calls.h"
#include "trace/unwind.h"

#define MAX_DEPTH (256 * MB)       /* An address further up is not on the caller's stack. */
#define MAX_SEALED_BLOCK (16 * MB) /* The search for a header on another stack ends here. */
/* An overflow that skips a redzone is blamed on a live frame up to this far away. */
#define MAX_LEAP KB

/* Returns whether `header` starts a live frame that holds `address`. */
static bool is_live_around(const struct frame_header *header, uintptr_t address) {
  struct module module;
  return *shadow_of((uintptr_t)header) == VPTRSAN_SHADOW_FRAME_HEADER &&
         modules_find((uintptr_t)header->frame, &module) &&
         address - (uintptr_t)header < header->frame->size;
}

/* Finds the header of the frame, live or returned, that holds `address` on a fake stack. The shadow
 * no longer marks a returned frame's header, so the search reads the memory itself. A local that
 * has served as a fiber's stack holds headers too, and then the live frame around it wins. */
static const struct frame_header *find_fake_header(uintptr_t address) {
  const uintptr_t base = round_down(address, FAKE_STACK_RING_BYTES);
  const struct frame_header *found = NULL;
  for (uintptr_t unit = round_down(address, VPTRSAN_FRAME_UNIT); unit > base;
       unit -= VPTRSAN_FRAME_UNIT) {
    const struct frame_header *header = (const struct frame_header *)unit;
    if (frame_header_is_intact(header) && (!found || is_live_around(header, address)))
      found = header;
  }
  return found;
}

/* Finds the call whose frame holds `address`: the first whose frame pointer is above it. */
static bool find_by_frame_pointers(uintptr_t address, const struct frame_record *inner,
                                   struct live_call *call) {
  const struct frame_record *outer = NULL;
  while (inner && (outer = unwind_step(inner)) && (uintptr_t)outer <= address)
    inner = outer;
  if (!outer || address < (uintptr_t)inner)
    return false;
  *call = (struct live_call){inner->return_address, (uintptr_t)outer};
  return true;
}

/* Returns whether `call` is the call that wrote `header`, judging by its frame pointer and its
 * function. */
static bool was_written_by(const struct frame_header *header, struct live_call call) {
  if (frame_header_frame_pointer(header) != call.frame_pointer)
    return false;
  const uintptr_t function = unwind_function_of(header->pc);
  /* Without unwind tables, two addresses that are close together count as one function. */
  return function ? function == unwind_function_of(call.pc) : call.pc - header->pc < PAGE_BYTES;
}

/* Returns the nearest header that the shadow marks between `floor` and `address`, if its function
 * has not returned and its frame holds `address`. Otherwise it returns null. */
static const struct frame_header *find_open_header(uintptr_t address, uintptr_t floor) {
  uintptr_t at = round_down(address, GRANULE);
  while (at > floor && *shadow_of(at) != VPTRSAN_SHADOW_FRAME_HEADER)
    at -= GRANULE;
  while (at > floor && *shadow_of(at - GRANULE) == VPTRSAN_SHADOW_FRAME_HEADER)
    at -= GRANULE;
  const struct frame_header *header = (const struct frame_header *)at;
  return header && *shadow_of(at) == VPTRSAN_SHADOW_FRAME_HEADER && pages_are_readable(at) &&
                 pages_are_readable((uintptr_t)&header->owner) && frame_header_is_intact(header) &&
                 frame_header_frame_pointer(header) > address
             ? header
             : NULL;
}

/* Finds the live block at `address` on the stack of another thread or fiber, using the seal as
 * proof. Code that sweeps over a disused stack meets the start of a header first, so an address
 * there proves nothing. */
static const struct frame_header *find_sealed_header(uintptr_t address) {
  const struct frame_header *header =
      find_open_header(address, address - min_size(address, MAX_SEALED_BLOCK));
  if (!header || address < (uintptr_t)&header->owner)
    return NULL;
  const struct frame_record *record =
      (const struct frame_record *)frame_header_frame_pointer(header);
  return pages_are_readable((uintptr_t)&record->return_address) &&
                 header->seal == seals_make(header->seal, record)
             ? header
             : NULL;
}

/* Finds the live block at `address` on a real stack. On the caller's own stack, the header must lie
 * in the frame of a live call of the function that wrote it. `*is_own` is set to whether `address`
 * is on that stack. */
static const struct frame_header *find_real_header(uintptr_t address,
                                                   const struct frame_record *entry, bool *is_own) {
  const uintptr_t floor = (uintptr_t)entry;
  struct live_call call;
  const bool has_frame_pointers =
      address - floor <= MAX_DEPTH && find_by_frame_pointers(address, entry, &call);
  *is_own = has_frame_pointers || (threads_stack_holds(floor) && threads_stack_holds(address));
  if (!*is_own)
    return find_sealed_header(address);
  const struct frame_header *header = address > floor ? find_open_header(address, floor) : NULL;
  /* Code that keeps no frame pointer, such as qsort, breaks the chain. The unwind tables then
   * decide. */
  return header && ((has_frame_pointers && was_written_by(header, call)) ||
                    (live_calls_holding(address, entry, &call) && was_written_by(header, call)))
             ? header
             : NULL;
}

static size_t distance_to(uintptr_t address, uintptr_t begin, size_t size) {
  return address < begin          ? begin - address
         : address < begin + size ? 0
                                  : address - (begin + size) + 1;
}

/* Fills in `place` with the block's variable that is nearest to `address`. `block` is where the
 * header is or was. Returns false if `address` is more than `reach` bytes outside the block. */
static bool describe(const struct frame_header *header, uintptr_t block, uintptr_t address,
                     size_t reach, struct place *place) {
  const struct vptrsan_frame *frame = header->frame;
  struct module module;
  if (!modules_find((uintptr_t)frame, &module) ||
      (frame->size && distance_to(address, block, frame->size) > reach))
    return false;
  const struct vptrsan_variable *variables = (const struct vptrsan_variable *)(frame + 1);
  const char *strings = (const char *)(variables + frame->variables), *file = "";
  size_t least = SIZE_MAX;
  for (size_t i = 0; i < frame->variables; i++) {
    const char *name = strings, *own_file = name + slice_of(name).size + 1;
    strings = own_file + slice_of(own_file).size + 1;
    file = own_file[0] ? own_file : file;
    const uintptr_t begin = block + variables[i].offset;
    const size_t size = frame->size ? variables[i].size : header->dynamic_size;
    if (distance_to(address, begin, size) >= least)
      continue;
    least = distance_to(address, begin, size);
    *place = (struct place){.kind = PLACE_LOCAL,
                            .begin = begin,
                            .size = size,
                            .name = name,
                            .file = file,
                            .line = variables[i].line,
                            .function = header->pc,
                            .is_dynamic = !frame->size,
                            .has_ended = *shadow_of(begin) == VPTRSAN_SHADOW_FRAME_RETURNED};
  }
  return frame->size || least <= 2 * (size_t)VPTRSAN_FRAME_HEADER_SIZE;
}

/* Finds a live frame near `address` on a fake stack. A bad index may skip that frame's redzone and
 * land in free space. */
static bool describe_live_neighbour(uintptr_t address, struct place *place) {
  for (size_t leap = VPTRSAN_FRAME_UNIT; leap <= MAX_LEAP; leap += VPTRSAN_FRAME_UNIT) {
    const struct frame_header *below = fake_stack_live_frame(address - leap),
                              *header = below ? below : fake_stack_live_frame(address + leap);
    if (header)
      return frame_header_is_intact(header) &&
             describe(header, (uintptr_t)header, address, MAX_LEAP, place);
  }
  return false;
}

/* Finds the variable that was last at `address` on this thread's real stack. */
static bool describe_returned(uintptr_t address, struct place *place) {
  const struct vptrsan_frame_history *history = __vptrsan_frame_history;
  const struct vptrsan_frame_entry *last = NULL;
  for (size_t age = 1; history && age <= min_size(history->count, VPTRSAN_FRAME_HISTORY_LENGTH);
       age++) {
    const struct vptrsan_frame_entry *past =
        &history->entries[(history->count - age) % VPTRSAN_FRAME_HISTORY_LENGTH];
    struct place found = {0};
    if (!describe(&(struct frame_header){.frame = past->frame, .pc = past->pc}, past->block,
                  address, 0, &found))
      continue;
    if (!last && (!past->frame->size || !is_within(address, found.begin, found.size)))
      return false;
    if (!last) {
      last = past;
      *place = found;
      place->has_ended = true;
      place->was_reused = history->count > VPTRSAN_FRAME_HISTORY_LENGTH;
    }
    place->was_reused |= past->frame != last->frame || past->block != last->block;
  }
  return last;
}

bool frames_locate(uintptr_t address, const struct frame_record *entry, struct place *place) {
  if (*shadow_of(address) == VPTRSAN_SHADOW_FRAME_RETURNED && !fake_stack_holds(address))
    return describe_returned(address, place);
  bool is_own;
  const struct frame_header *header = find_real_header(address, entry, &is_own);
  if (fake_stack_holds(address) && (!header || !is_own))
    header = find_fake_header(address);
  struct place found = {0}, neighbour;
  const bool is_found = header && describe(header, (uintptr_t)header, address, 0, &found);
  /* Just outside a returned frame's variable, a stale pointer is the likelier cause. */
  const bool is_explained =
      is_found && (!found.has_ended || distance_to(address, found.begin, found.size) <= GRANULE);
  if (!is_explained && fake_stack_holds(address) && describe_live_neighbour(address, &neighbour))
    *place = neighbour;
  else if (is_found)
    *place = found;
  else
    return false;
  return true;
}

bool frames_poison_counts(uintptr_t address, uint8_t code, const struct frame_record *entry) {
  struct place place;
  if (code == VPTRSAN_SHADOW_FRAME_RETURNED)
    return fake_stack_holds(address) || returned_holds_no_variable(address, entry);
  if (!frames_locate(address, entry, &place))
    return fake_stack_holds(address);
  /* A frame poisons a local wholly or not at all. Poison on only a part of one is stale: it was
   * left by a fiber that used the local as its stack. */
  return !is_within(address, place.begin, place.size) ||
         shadow_code(*shadow_of(place.begin)) == VPTRSAN_SHADOW_FRAME_SCOPE;
}

/* Returns whether `address` is in the saved frame pointer or the return address of a live call. */
static bool is_in_frame_record(uintptr_t address, const struct frame_record *record) {
  while (record && (uintptr_t)(record + 1) <= address)
    record = unwind_step(record);
  return record && (uintptr_t)record <= address;
}

/* libgcc's unwinder may fetch the registers that live calls have saved with memcpy. The stack
 * cannot be walked then, because it has begun to install them. */
static bool may_be_read_by_unwinder(uintptr_t address, const struct frame_record *entry) {
  return CPU_UNWINDER_CALLS_MEMCPY && address % sizeof address == 0 && address > (uintptr_t)entry &&
         !instrumented_guards_all_locals(entry->return_address);
}

bool frames_is_raw_access(uintptr_t begin, size_t size, bool is_write, uintptr_t bad,
                          const struct frame_record *entry) {
  const uint8_t code = *shadow_of(bad);
  if (fake_stack_holds(bad) || (!frames_own_code(code) && code >= GRANULE))
    return false;
  if (code == VPTRSAN_SHADOW_FRAME_RETURNED)
    return !is_write && size == sizeof(void *) && begin != (uintptr_t)&entry->return_address &&
           begin != (uintptr_t)entry &&
           (is_in_frame_record(begin, entry) || may_be_read_by_unwinder(begin, entry));
  if (size <= VPTRSAN_FRAME_HEADER_SIZE ||
      (code < GRANULE && !frames_own_code(*shadow_of(bad + GRANULE))))
    return false;
  /* A copy of a whole stack runs past the return address. Either it starts outside the block, or a
   * thread is copying one of its own suspended coroutines, starting from the address of a local. */
  bool is_own;
  const struct frame_header *header = find_real_header(bad, entry, &is_own);
  return header && size < MAX_DEPTH && begin + size > frame_header_frame_pointer(header) &&
         (begin < (uintptr_t)header ||
          (!is_own && (header->seal - this_thread.number) % VPTRSAN_FRAME_GROUPS == 0));
}

void frames_clear_stale_range(uintptr_t begin, size_t size) {
  const uint8_t *const end = shadow_of(begin + size);
  for (const uint8_t *at = shadow_of(begin);
       at < end && (at = shadow_scan(at, (size_t)(end - at), VPTRSAN_SHADOW_POISON)); at++)
    if (frames_own_code(*at))
      *(uint8_t *)at = 0;
}

void frames_clear_stale_poison(uintptr_t address) {
  uint8_t *shadow = shadow_of(address);
  /* The loop stops at a header, because a live block may start there. */
  do
    *shadow++ = 0;
  while (frames_own_code(*shadow) && *shadow != VPTRSAN_SHADOW_FRAME_HEADER);
}
