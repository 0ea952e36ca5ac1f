/* shadow/frames.c: makes sense of the poison around guarded locals. */
#include "shadow/frames.h"
#include "os/modules.h"
#include "os/pages.h"
#include "shadow/side_stack.h"
#include "trace/live_calls.h"
#include "trace/unwind.h"

#define MAX_DEPTH (256 * MB) /* An address further up is not on the caller's stack. */
#define MAX_LEAP KB

static bool is_live_around(const struct frame_header *header, uintptr_t address) {
  struct module module;
  return *shadow_of((uintptr_t)header) == VPTRSAN_SHADOW_FRAME_HEADER &&
         modules_find((uintptr_t)header->frame, &module) &&
         address - (uintptr_t)header < header->frame->size;
}

/* A returned frame has no header code left, so on the side stack the header itself must tell.
 * A local that has served as a fiber's stack holds headers too: the frame around it wins. */
static const struct frame_header *find_side_header(uintptr_t address) {
  const uintptr_t ring = round_down(address, SIDE_RING_BYTES);
  const struct frame_header *found = NULL;
  for (uintptr_t unit = round_down(address, VPTRSAN_FRAME_UNIT); unit > ring;
       unit -= VPTRSAN_FRAME_UNIT) {
    const struct frame_header *header = (const struct frame_header *)unit;
    if (frame_header_is_intact(header) && (!found || is_live_around(header, address)))
      found = header;
  }
  return found;
}

/* The call, in the chain of frame pointers, whose link is the first above `address`. */
static bool find_by_links(uintptr_t address, const struct frame_link *inner,
                          struct live_call *call) {
  const struct frame_link *outer = NULL;
  while (inner && (outer = unwind_step(inner)) && (uintptr_t)outer <= address)
    inner = outer;
  if (!outer || address < (uintptr_t)inner)
    return false;
  *call = (struct live_call){inner->return_address, (uintptr_t)outer};
  return true;
}

static bool was_written_by(const struct frame_header *header, struct live_call call) {
  if (header->owner != call.link)
    return false;
  const uintptr_t function = unwind_function_of(header->pc);
  /* Without unwind tables, nearness has to stand for sameness. */
  return function ? function == unwind_function_of(call.pc) : call.pc - header->pc < PAGE_BYTES;
}

/* The header must lie in the frame of a live call, of the function that wrote it. */
static const struct frame_header *find_real_header(uintptr_t address,
                                                   const struct frame_link *chain) {
  const uintptr_t floor = (uintptr_t)chain;
  struct live_call call;
  if (!chain || address < floor || address - floor > MAX_DEPTH)
    return NULL;
  const bool is_linked = find_by_links(address, chain, &call);
  if (!is_linked && !threads_stack_holds(address))
    return NULL;
  uintptr_t at = round_down(address, GRANULE);
  while (at > floor && *shadow_of(at) != VPTRSAN_SHADOW_FRAME_HEADER)
    at -= GRANULE;
  while (at > floor && *shadow_of(at - GRANULE) == VPTRSAN_SHADOW_FRAME_HEADER)
    at -= GRANULE;
  const struct frame_header *header = (const struct frame_header *)at;
  if (*shadow_of(at) != VPTRSAN_SHADOW_FRAME_HEADER || !frame_header_is_intact(header) ||
      header->owner <= address)
    return NULL;
  /* Code in between that keeps no frame pointer, such as qsort, breaks the chain. */
  return (is_linked && was_written_by(header, call)) ||
                 (live_calls_holding(address, chain, &call) && was_written_by(header, call))
             ? header
             : NULL;
}

static size_t distance_to(uintptr_t address, uintptr_t begin, size_t size) {
  return address < begin          ? begin - address
         : address < begin + size ? 0
                                  : address - (begin + size) + 1;
}

static bool describe(const struct frame_header *header, uintptr_t address, size_t reach,
                     struct place *place) {
  const struct vptrsan_frame *frame = header->frame;
  struct module module;
  if (!modules_find((uintptr_t)frame, &module) ||
      (frame->size && distance_to(address, (uintptr_t)header, frame->size) > reach))
    return false;
  const struct vptrsan_variable *variables = (const struct vptrsan_variable *)(frame + 1);
  const char *strings = (const char *)(variables + frame->variables), *file = "";
  size_t least = SIZE_MAX;
  for (size_t i = 0; i < frame->variables; i++) {
    const char *name = strings, *own_file = name + slice_of(name).size + 1;
    strings = own_file + slice_of(own_file).size + 1;
    file = own_file[0] ? own_file : file;
    const uintptr_t begin = (uintptr_t)header + variables[i].offset;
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
                            .has_ended = *shadow_of(begin) == VPTRSAN_SHADOW_FRAME_RETURNED};
  }
  return frame->size || least <= 2 * (size_t)VPTRSAN_FRAME_HEADER_SIZE;
}

/* An index may leap a live frame's redzone, onto free space. */
static bool describe_live_neighbour(uintptr_t address, struct place *place) {
  for (size_t leap = VPTRSAN_FRAME_UNIT; leap <= MAX_LEAP; leap += VPTRSAN_FRAME_UNIT) {
    const struct frame_header *below = side_stack_live_frame(address - leap),
                              *header = below ? below : side_stack_live_frame(address + leap);
    if (header)
      return frame_header_is_intact(header) && describe(header, address, MAX_LEAP, place);
  }
  return false;
}

bool frames_locate(uintptr_t address, const struct frame_link *chain, struct place *place) {
  const struct frame_header *header = find_real_header(address, chain);
  if (!header && side_stack_holds(address))
    header = find_side_header(address);
  struct place found = {0}, neighbour;
  const bool is_found = header && describe(header, address, 0, &found);
  /* Just outside a returned frame's variable, a stale pointer is the likelier cause. */
  const bool is_explained =
      is_found && (!found.has_ended || distance_to(address, found.begin, found.size) <= GRANULE);
  if (!is_explained && side_stack_holds(address) && describe_live_neighbour(address, &neighbour))
    *place = neighbour;
  else if (is_found)
    *place = found;
  else
    return false;
  return true;
}

bool frames_poison_counts(uintptr_t address, uint8_t code, const struct frame_link *chain) {
  struct place place;
  if (code == VPTRSAN_SHADOW_FRAME_RETURNED && side_stack_holds(address))
    return true;
  if (!frames_locate(address, chain, &place))
    return side_stack_holds(address);
  /* A frame poisons a local whole or not at all. Anything else was left by frames that ran in it.
   */
  return !is_within(address, place.begin, place.size) ||
         (*shadow_of(place.begin) & SHADOW_FOR_READ) == VPTRSAN_SHADOW_FRAME_SCOPE;
}

void frames_heal(uintptr_t address) {
  uint8_t *shadow = shadow_of(address);
  do
    *shadow++ = 0;
  while (frames_own_code(*shadow) && *shadow != VPTRSAN_SHADOW_FRAME_HEADER);
}
