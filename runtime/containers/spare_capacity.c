/* containers/spare_capacity.c: decides whether an access to a container's spare capacity is an
 * error. */
#include "containers/spare_capacity.h"
#include "arch/instructions.h"
#include "containers/owner.h"
#include "containers/poison.h"
#include "heap/heap.h"
#include "os/modules.h"
#include "shadow/instrumented.h"
#include "trace/unwind.h"

/* A change that meets poison lifts this much ahead of itself. */
enum { ADMITTED_BYTES = 1024 };
/* A constructor is at most this many calls below the function that makes a container grow. */
enum { GROWTH_DEPTH = 24 };

static bool announces_growth(uintptr_t return_address) {
  return instrumented_function_flags(return_address) & VPTRSAN_FUNCTION_ANNOUNCES_GROWTH;
}

static bool is_in_cxx_library(uintptr_t pc) {
  struct module module;
  return modules_find(pc, &module) && modules_is_cxx_library(slice_of(module.path));
}

/* Returns whether the code that makes an access could be making the container grow. The C++ library
 * does that to strings on its own, but to the program's other containers only for its caller. */
static bool may_be_grower(const struct frame_record *frame, struct owner owner) {
  uintptr_t frames[GROWTH_DEPTH] = {frame->return_address};
  size_t depth = 1, at = 0;
  if (!view_is_string(owner.type) && is_in_cxx_library(frames[0]))
    unwind_by_tables(frames[0], frames, COUNT_OF(frames), &depth);
  while (at + 1 < depth && is_in_cxx_library(frames[at]))
    at++;
  return !announces_growth(frames[at]);
}

/* Code that makes a container grow builds the new elements before it stores the new size. It may
 * call instrumented constructors and templates to do so. It calls those directly, unless the
 * element has a pointer to them, as a std::function and a polymorphic object do. A callback, as
 * from an event loop, is no part of that. */
static bool may_be_called_for_growth(uintptr_t inner, uintptr_t outer, struct owner owner) {
  const uintptr_t callee = instructions_callee(outer, pages_are_readable, modules_hold);
  const bool may_be_elements = view_element_size(owner.type) % sizeof(void *) == 0 &&
                               instrumented_function_flags(inner) & VPTRSAN_FUNCTION_ONLY_BUILDS;
  if (!announces_growth(outer))
    return callee || may_be_elements;
  /* The call of an element's destructor may have been a tail call, which leaves no frame. */
  return may_be_elements && callee && !announces_growth(callee + 1);
}

static bool may_be_in_unannounced_growth(const struct frame_record *frame, struct owner owner) {
  uintptr_t frames[GROWTH_DEPTH];
  size_t depth = 0;
  unwind_by_tables(frame->return_address, frames, COUNT_OF(frames), &depth);
  for (size_t i = 1; i < depth; i++)
    if (announces_growth(frames[i - 1]) &&
        may_be_called_for_growth(frames[i - 1], frames[i], owner))
      return true;
  return false;
}

/* Lifts the poison from the last element before `address`, through `end`. */
static void lift_through(const struct block *block, uintptr_t address, uintptr_t end) {
  while (address >= block->begin + GRANULE && poison_is_spare(*shadow_of(address - GRANULE)))
    address -= GRANULE;
  poison_lift(address, min_size(round_up(end, GRANULE), block->begin + block->size));
}

bool spare_capacity_admit_growth(uintptr_t address, uintptr_t end,
                                 const struct frame_record *frame) {
  struct block block;
  if (shadow_code(*shadow_of(address)) != VPTRSAN_SHADOW_SPARE_CAPACITY ||
      !heap_find(address, &block) || !*block.state || !is_within(address, block.begin, block.size))
    return false;
  const struct owner owner = *owner_after(block.begin, block.size);
  if (!owner.is_open && !may_be_grower(frame, owner))
    return false;
  lift_through(&block, address, min_size(end, ADDRESS_LIMIT) + ADMITTED_BYTES);
  return true;
}

static bool is_readable_container(uintptr_t container, size_t size) {
  struct block block;
  if (heap_owns(container))
    return heap_find(container, &block) && *block.state &&
           container + size <= block.begin + block.size;
  return pages_are_readable(container) && pages_are_readable(container + size - 1);
}

static bool find_in_deque(const struct deque *deque, vptrsan_container_type type, uintptr_t block,
                          struct view *view) {
  if (!view_element_size(type) || !heap_owns((uintptr_t)deque->blocks) ||
      deque->blocks_end < deque->blocks ||
      !is_readable_container((uintptr_t)deque->blocks,
                             (uintptr_t)deque->blocks_end - (uintptr_t)deque->blocks))
    return false;
  for (const uintptr_t *at = deque->blocks; at < deque->blocks_end; at++)
    if (*at == block) {
      *view = view_of_deque(deque, type, (size_t)(at - deque->blocks));
      return true;
    }
  return false;
}

/* Asks the block's owner which part is in use. Returns false if the block has moved on to another
 * container, as by uninstrumented code. */
static bool find_real_view(const struct block *block, struct owner owner, struct view *view) {
  const uintptr_t container = (uintptr_t)owner.container * 2;
  if (!is_readable_container(container, view_container_size(owner.type)))
    return false;
  if (view_layout(owner.type) == VPTRSAN_CONTAINER_LLVM_DEQUE)
    return find_in_deque((const struct deque *)container, owner.type, block->begin, view);
  *view = view_of(container, owner.type);
  if (view_layout(owner.type) == VPTRSAN_CONTAINER_GNU_STRING &&
      is_readable_container(container - VIEW_PUT_BEGIN_BEFORE, VIEW_PUT_BEGIN_BEFORE) &&
      view_is_put_area(*view, container, owner.type))
    view->end = view->block + view->size;
  return view->block == block->begin && view->size == block->size &&
         !view_has_underflowed(*view, owner.type);
}

bool spare_capacity_has_owner(uintptr_t address) {
  struct block block;
  return heap_find(address, &block) && block.begin < GUARDED_ZONE &&
         owner_after(block.begin, block.size)->seal == owner_seal(block.begin);
}

bool spare_capacity_confirm(uintptr_t address, const struct frame_record *frame) {
  struct block block;
  struct view view;
  if (!heap_find(address, &block) || block.begin >= GUARDED_ZONE) {
    *shadow_of(address) = 0;
    return false;
  }
  const struct owner owner = *owner_after(block.begin, block.size);
  uintptr_t end = address + ADMITTED_BYTES;
  if (!owner.is_open && !find_real_view(&block, owner, &view))
    end = block.begin + block.size;
  else if (!owner.is_open && is_within(address, view.begin, view.end - view.begin))
    end = view.end;
  else if (!owner.is_open && !may_be_grower(frame, owner) &&
           !may_be_in_unannounced_growth(frame, owner))
    return true;
  lift_through(&block, address, end);
  return false;
}
