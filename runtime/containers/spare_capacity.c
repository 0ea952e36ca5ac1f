/* containers/spare_capacity.c: poisons the part of a standard container's storage that holds no
 * element, and decides whether an access to it is an error. */
#include "containers/spare_capacity.h"
#include "arch/instructions.h"
#include "base/options.h"
#include "containers/poison.h"
#include "heap/heap.h"
#include "os/modules.h"
#include "shadow/instrumented.h"
#include "trace/unwind.h"

/* Opening a container lifts this much poison, so that most changes meet none. A change that does
 * meet some lifts the second amount ahead of itself. */
enum { OPENED_BYTES = 128, ADMITTED_BYTES = 1024 };
/* A constructor is at most this many calls below the function that makes a container grow. */
enum { GROWTH_DEPTH = 24 };

/* This follows a container's block. The smallest redzone has room for it. */
struct owner {
  uint64_t container : 47; /* Its address, divided by 2. */
  uint64_t is_open : 1;    /* A call that may add elements has not returned yet. */
  uint64_t type : 16;      /* A larger element size is cut short, and only a deque needs it. */
  uint64_t seal;           /* It tells an owner from whatever else the redzone may hold. */
};
#define MAX_TYPE UINT16_MAX

ALWAYS_INLINE uint64_t seal_of(uintptr_t block) { return ~block; }

ALWAYS_INLINE struct owner *owner_after(uintptr_t block, size_t size) {
  return (struct owner *)round_up(block + size, GRANULE);
}

/* Returns whether the view is exactly one live block with a redzone. A replaced operator new may
 * have cut it from an arena, and a block against a guard page has no room for the owner. */
ALWAYS_INLINE bool is_whole_block(struct view view) {
  size_t slot;
  struct block block;
  if (likely(slab_zone_holds(view.block))) {
    const struct slab *slab = slab_of(view.block);
    return slab_slot_at(slab, view.block, &slot) && slab->states[slot] &&
           slot_info_size(slab->slot_info[slot]) == view.size;
  }
  return is_within(view.block, LARGE_ZONE, GUARDED_ZONE - LARGE_ZONE) &&
         heap_find(view.block, &block) && *block.state && block.begin == view.block &&
         block.size == view.size;
}

/* Returns false if the block needs no poison, or can have none. */
ALWAYS_INLINE bool claim(struct view view, uintptr_t container, vptrsan_container_type type,
                         bool is_open) {
  if (view.end - view.begin >= view.size || !is_whole_block(view) ||
      !options.detect_container_overflow)
    return false;
  *owner_after(view.block, view.size) =
      (struct owner){container / 2, is_open, type & MAX_TYPE, seal_of(view.block)};
  return true;
}

ALWAYS_INLINE void open_block(struct view view, uintptr_t container, vptrsan_container_type type) {
  if (!claim(view, container, type, true))
    return;
  poison_lift(view.end,
              min_size(round_up(view.end + OPENED_BYTES, GRANULE), view.block + view.size));
  if (view.begin != view.block)
    poison_lift(max_size(view.begin - OPENED_BYTES, view.block), round_up(view.begin, GRANULE));
}

/* Each character that is added would meet a partly addressable granule, which is slow. The checks
 * of a string's indices cover the bytes that this leaves out. */
ALWAYS_INLINE struct view rounded(struct view view, vptrsan_container_type type) {
  if (view_is_string(type))
    view.end = min_size(round_up(view.end, GRANULE), view.block + view.size);
  return view;
}

static bool has_underflowed(const struct deque *deque, vptrsan_container_type type) {
  return deque->count > (size_t)(deque->blocks_end - deque->blocks) * view_deque_block_length(type);
}

/* Visits the blocks at both ends of a deque. Those in between are full. */
static NOINLINE bool change_deque(const struct deque *deque, vptrsan_container_type type,
                                  bool opens) {
  if (!view_element_size(type) || type > MAX_TYPE)
    return true;
  if (has_underflowed(deque, type))
    return false;
  const size_t length = view_deque_block_length(type), first = deque->first / length,
               last = (deque->first + deque->count) / length;
  for (size_t i = 0; deque->blocks + i < deque->blocks_end;
       i = i == first ? max_size(i + 1, last) : i + 1) {
    const struct view view = view_of_deque(deque, type, i);
    if (opens)
      open_block(view, (uintptr_t)deque, type);
    else if (claim(view, (uintptr_t)deque, type, false))
      poison_fit(view);
  }
  return true;
}

void spare_capacity_open(uintptr_t container, vptrsan_container_type type) {
  if (view_layout(type) == VPTRSAN_CONTAINER_LLVM_DEQUE)
    change_deque((const struct deque *)container, type, true);
  else
    open_block(rounded(view_of(container, type), type), container, type);
}

bool spare_capacity_close(uintptr_t container, vptrsan_container_type type) {
  if (view_layout(type) == VPTRSAN_CONTAINER_LLVM_DEQUE)
    return change_deque((const struct deque *)container, type, false);
  const struct view view = view_of(container, type);
  if (unlikely(view_has_underflowed(view, type)))
    return false;
  if (claim(rounded(view, type), container, type, false))
    poison_fit(rounded(view, type));
  return true;
}

bool spare_capacity_extend(uintptr_t container, vptrsan_container_type type) {
  if (unlikely(view_layout(type) == VPTRSAN_CONTAINER_LLVM_DEQUE || !view_element_size(type))) {
    spare_capacity_open(container, type);
    return true;
  }
  struct view view = view_of(container, type);
  const uintptr_t old_end = view.end;
  view.end += view_element_size(type);
  if (unlikely(view.end - view.block > view.size))
    return true;
  if (heap_owns(old_end))
    poison_lift(old_end, rounded(view, type).end);
  return false;
}

static bool announces_growth(uintptr_t return_address) {
  return instrumented_function_flags(return_address) & VPTRSAN_FUNCTION_ANNOUNCES_GROWTH;
}

/* Code that makes a container grow builds the new elements before it stores the new size. It may
 * call instrumented constructors and templates to do so, and it calls those directly. A callback or
 * a virtual function, as from an event loop, is no part of that. */
static bool may_be_in_unannounced_growth(const struct frame_record *frame) {
  uintptr_t frames[GROWTH_DEPTH];
  size_t depth = 0;
  unwind_by_tables(frame->return_address, frames, COUNT_OF(frames), &depth);
  for (size_t i = 1; i < depth; i++)
    if (announces_growth(frames[i - 1]) && !announces_growth(frames[i]) &&
        instructions_callee(frames[i], pages_are_readable, modules_hold))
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
      !heap_find(address, &block) || !*block.state ||
      !is_within(address, block.begin, block.size) ||
      (!owner_after(block.begin, block.size)->is_open && announces_growth(frame->return_address)))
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
  if (!view_element_size(type) || !is_readable_container((uintptr_t)deque, sizeof *deque) ||
      !heap_owns((uintptr_t)deque->blocks) || deque->blocks_end < deque->blocks ||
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
  if (view_layout(owner.type) == VPTRSAN_CONTAINER_LLVM_DEQUE)
    return find_in_deque((const struct deque *)container, owner.type, block->begin, view);
  const size_t words = view_layout(owner.type) == VPTRSAN_CONTAINER_GNU_STRING ? 4 : 3;
  if (!is_readable_container(container, words * sizeof(void *)))
    return false;
  *view = view_of(container, owner.type);
  return view->block == block->begin && view->size == block->size &&
         !view_has_underflowed(*view, owner.type);
}

bool spare_capacity_has_owner(uintptr_t address) {
  struct block block;
  return heap_find(address, &block) && block.begin < GUARDED_ZONE &&
         owner_after(block.begin, block.size)->seal == seal_of(block.begin);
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
  else if (!owner.is_open && announces_growth(frame->return_address) &&
           !may_be_in_unannounced_growth(frame))
    return true;
  lift_through(&block, address, end);
  return false;
}
