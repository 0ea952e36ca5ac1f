/* check/access.c: the slow path of a load or a store. It decides whether poison is real or stale,
 * and which error an access to it is. */
#include "check/access.h"
#include "base/options.h"
#include "check/initializers.h"
#include "check/variables.h"
#include "containers/spare_capacity.h"
#include "generations/pointers.h"
#include "generations/slots.h"
#include "heap/heap.h"
#include "members/members.h"
#include "objects/pools.h"
#include "objects/registry.h"
#include "report/report.h"
#include "shadow/instrumented.h"
#include "stack/fake_stack.h"
#include "stack/frames.h"

bool access_skips_reads;
THREAD_LOCAL uintptr_t access_already_reported;

static enum kind classify_heap(uintptr_t address) {
  struct block block;
  if (heap_find(address, &block))
    return !*block.state && is_within(address, block.begin, max_size(block.size, 1))
               ? KIND_HEAP_USE_AFTER_FREE
               : KIND_HEAP_BUFFER_OVERFLOW;
  /* A slab that the heap has given up has lost its blocks' metadata, but not its poison. */
  const bool was_given_up = slab_zone_holds(address) && !slab_of(address)->slots &&
                            *shadow_of(address) == VPTRSAN_SHADOW_HEAP_FREED;
  return was_given_up ? KIND_HEAP_USE_AFTER_FREE : KIND_HEAP_BUFFER_OVERFLOW;
}

static bool is_in_live_block(uintptr_t address) {
  struct block block;
  return heap_find(address, &block) && *block.state && is_within(address, block.begin, block.size);
}

enum kind access_classify(uintptr_t address, const struct frame_record *frame) {
  if (heap_owns(address) && !is_in_live_block(address))
    return classify_heap(address);
  uint8_t code = shadow_code(*shadow_of(address));
  if (!code || (code < GRANULE && address % GRANULE < code))
    return KIND_NONE;
  struct place place;
  if (code < GRANULE && pools_locate(address, &place) && (place.has_ended || heap_owns(address)))
    code = place.kind == PLACE_POISONED ? VPTRSAN_SHADOW_USER_POISON : VPTRSAN_SHADOW_POOL_RELEASED;
  else if (code < GRANULE) /* The next granule says why this one's end is forbidden. */
    code = shadow_code(*shadow_of(address + GRANULE));
  /* In a block, a container's poison may be no more than the end of one granule. */
  const bool is_unexplained =
      heap_owns(address) &&
      (code < GRANULE || code == VPTRSAN_SHADOW_HEAP_REDZONE || code == VPTRSAN_SHADOW_HEAP_FREED);
  if (code == VPTRSAN_SHADOW_SPARE_CAPACITY ||
      (is_unexplained && spare_capacity_has_owner(address)))
    return spare_capacity_confirm(address, frame) ? KIND_CONTAINER_OVERFLOW : KIND_NONE;
  if (is_unexplained && shadow_has_annotations)
    return KIND_CONTAINER_OVERFLOW;
  /* The program's own poison on the stack is stale if no frame owns it. An exception or a longjmp
   * has then skipped the code that would have lifted it. */
  if (shadow_is_programs_poison(code) && threads_stack_holds(address) &&
      !frames_locate(address, frame, &place)) {
    *shadow_of(address) = 0;
    return KIND_NONE;
  }
  switch (code) {
  case VPTRSAN_SHADOW_GLOBAL_REDZONE:
    return KIND_GLOBAL_BUFFER_OVERFLOW;
  case VPTRSAN_SHADOW_THREAD_LOCAL_REDZONE:
    /* In the child of a fork, the other threads' redzones are left without an owner. */
    if (variables_thread_has_redzone(address))
      return KIND_GLOBAL_BUFFER_OVERFLOW;
    break;
  case VPTRSAN_SHADOW_UNCONSTRUCTED:
    return initializers_confirm(address) ? KIND_INITIALIZATION_ORDER : KIND_NONE;
  case VPTRSAN_SHADOW_ARRAY_COOKIE:
    return KIND_HEAP_BUFFER_OVERFLOW;
  case VPTRSAN_SHADOW_CONTAINER:
    return KIND_CONTAINER_OVERFLOW;
  case VPTRSAN_SHADOW_POOL_RELEASED:
    return KIND_POOL_USE_AFTER_RELEASE;
  case VPTRSAN_SHADOW_USER_POISON:
    return KIND_USE_AFTER_POISON;
  default:
    break;
  }
  if (frames_own_code(code) && frames_poison_counts(address, code, frame)) {
    if (code == VPTRSAN_SHADOW_FRAME_RETURNED &&
        (!fake_stack_holds(address) || !frames_locate(address, frame, &place) || place.has_ended))
      return KIND_STACK_USE_AFTER_RETURN;
    return code == VPTRSAN_SHADOW_FRAME_SCOPE ? KIND_STACK_USE_AFTER_SCOPE
                                              : KIND_STACK_BUFFER_OVERFLOW;
  }
  frames_clear_stale_poison(address);
  return KIND_NONE;
}

bool access_locate(uintptr_t address, const struct frame_record *frame, struct place *place) {
  struct block block;
  if (address >= ADDRESS_LIMIT)
    return false;
  if (frames_locate(address, frame, place))
    return true;
  if (heap_find_nearest(address, &block)) {
    *place = (struct place){.kind = PLACE_HEAP,
                            .begin = block.begin,
                            .size = block.size,
                            .has_ended = !*block.state,
                            .was_reused = block.was_reused,
                            .began = block.allocated,
                            .ended = block.freed};
    return true;
  }
  bool is_outermost;
  for (const struct vptrsan_module *module = instrumented_lock(&is_outermost); module;
       module = module->next)
    globals_locate(module, address, place);
  instrumented_unlock(is_outermost);
  return place->kind != PLACE_UNKNOWN;
}

void access_report(struct fault *fault) {
  if (!access_locate(fault->address, fault->frame, &fault->place))
    fault->place = (struct place){0};
  report_fault(fault);
}

static void report_access(enum kind kind, uintptr_t bad, uintptr_t address, size_t size,
                          bool is_write, struct caller caller) {
  if (access_already_reported == address) {
    access_already_reported = 0;
    return;
  }
  /* An overflow cannot reach the heap's metadata, so only an absurd length makes it unsafe to carry
   * on. */
  access_report(&(struct fault){.kind = kind,
                                .address = bad,
                                .access = address,
                                .size = size,
                                .is_write = is_write,
                                .function = caller.function,
                                .frame = caller.frame,
                                .is_fatal = size >= TB});
}

void access_note_write(uintptr_t address, size_t size, uintptr_t source,
                       const struct frame_record *frame) {
  members_classify((struct member_use){NULL, address, size});
  registry_overwrite(address, size, source, frame);
}

static void check_range(uintptr_t address, size_t size, bool is_write, uintptr_t source,
                        struct caller caller) {
  if (report_is_running())
    return; /* The report's own unwinder calls libc, which is not checked. */
  for (uintptr_t bad = address; (bad = shadow_first_bad(bad, size - (bad - address)));) {
    if (frames_is_raw_access(address, size, is_write, bad, caller.frame))
      break;
    /* An access through a pointer to a returned local starts inside that local. So if a range only
     * runs into such poison, the poison is stale. */
    if (bad != address && *shadow_of(bad) == VPTRSAN_SHADOW_FRAME_RETURNED &&
        !fake_stack_holds(bad)) {
      frames_clear_stale_poison(bad);
      continue;
    }
    if (spare_capacity_admit_growth(bad, address + size, caller.frame))
      continue;
    const enum kind kind = access_classify(bad, caller.frame);
    if (kind != KIND_NONE) {
      report_access(kind, bad, address, size, is_write, caller);
      break;
    }
  }
  if (!is_write || size >= TB)
    return;
  const uintptr_t object =
      options.halt_on_vptr_write ? registry_next_live(address, address + size) : 0;
  if (object)
    report_access(KIND_VPTR_CORRUPTED, object, address, size, true, caller);
  access_note_write(address, size, source, caller.frame);
}

KEEPS_REGISTERS void access_check_slow(uintptr_t address, size_t size, bool is_write,
                                       uintptr_t source, struct caller caller) {
  if (slots_are_in_use)
    pointers_drop_generations(address, size);
  check_range(address, size, is_write, source, caller);
}

KEEPS_REGISTERS void access_move_slow(uintptr_t to, uintptr_t from, size_t size,
                                      struct caller caller) {
  if (!access_skips_reads && !shadow_is_clean(from, size, SHADOW_FORBIDS))
    check_range(from, size, false, 0, caller);
  if (!shadow_is_clean(to, size, SHADOW_FOR_WRITE & ~VPTRSAN_SHADOW_GENERATION) &&
      !registry_copy_keeps_object(to, from, size))
    check_range(to, size, true, from, caller);
  if (slots_are_in_use && size < TB && max_size(to, from) < ADDRESS_LIMIT - size) {
    pointers_copy_generations(to, from, size);
    slots_note_copy(to, size);
  }
}

KEEPS_REGISTERS void access_report_overlap(const void *to, const void *from, size_t size,
                                           struct caller caller) {
  TEXT_ON_STACK(sentence, 160);
  text_add(&sentence,
           "The source and the destination of %s overlap: %zu bytes from 0x%zx to 0x%zx.",
           caller.function, size, (uintptr_t)from, (uintptr_t)to);
  access_report(&(struct fault){.kind = KIND_PARAM_OVERLAP,
                                .sentence = sentence.data,
                                .address = (uintptr_t)to,
                                .access = (uintptr_t)to,
                                .size = size,
                                .is_write = true,
                                .function = caller.function,
                                .frame = caller.frame});
}
