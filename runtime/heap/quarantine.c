/* heap/quarantine.c: delays the reuse of freed slots. */
#include "heap/quarantine.h"

enum { TRIM_STEPS = 4 };

struct queue {
  struct slab *oldest, *newest;
  size_t length;
};

static size_t budget;
static struct share {
  struct queue young, old;
  /* The bytes that count for one slot. Redzones do not count against the budget. */
  size_t capacity;
} shares[SIZE_CLASSES];
/* The bytes of freed slots in each class. Threads report in batches, so a count can briefly be
 * negative. */
static int64_t held[SIZE_CLASSES];

static void push(struct queue *queue, struct slab *slab) {
  slab->next = NULL;
  *(queue->length++ ? &queue->newest->next : &queue->oldest) = slab;
  queue->newest = slab;
}

static struct slab *pop(struct queue *queue) {
  ASSERT(queue->length && lock_is_held(&heap_lock));
  struct slab *slab = queue->oldest;
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): callers check the length. */
  queue->oldest = slab->next;
  queue->length--;
  return slab;
}

/* Moves the oldest slab of the young queue to the old queue. The slots that are free now become
 * reusable. */
static void age_one(struct share *share) {
  struct slab *slab = pop(&share->young);
  for (size_t word = 0; word < slab_words(slab); word++)
    slab->reusable[word] = slab_free_slots(slab, word);
  push(&share->old, slab);
}

static void enqueue(struct slab *slab) {
  struct share *share = &shares[slab->size_class];
  __atomic_store_n(&slab->is_listed, true, __ATOMIC_RELAXED);
  push(&share->young, slab);
  while (share->old.length + 1 < share->young.length)
    age_one(share);
}

static void count(size_t size_class, int64_t slots) {
  struct share *share = &shares[size_class];
  if (!share->capacity)
    share->capacity = size_class_capacity(size_class);
  held[size_class] += slots * (int64_t)share->capacity;
}

/* Returns the bytes that the quarantine would hold if no class held more than this one. */
static size_t total_at_level_of(size_t size_class) {
  int64_t total = 0;
  for (size_t other = 1; other < SIZE_CLASSES; other++)
    total += held[other] < held[size_class] ? held[other] : held[size_class];
  return total > 0 ? (size_t)total : 0;
}

/* Destroys the class's oldest slab if all its slots are reusable, and otherwise queues it again. */
static void trim_one(size_t size_class) {
  struct share *share = &shares[size_class];
  if (!share->old.length && share->young.length)
    age_one(share);
  if (!share->old.length)
    return;
  struct slab *slab = pop(&share->old);
  size_t reusable = 0;
  for (size_t word = 0; word < slab_words(slab); word++)
    reusable += (size_t)__builtin_popcountl(slab->reusable[word]);
  if (reusable < slab->slots)
    return enqueue(slab);
  count(size_class, -(int64_t)reusable);
  slab_destroy(slab);
  if (share->old.length + 1 < share->young.length)
    age_one(share);
}

static void trim(size_t size_class, size_t limit) {
  for (int step = 0; step < TRIM_STEPS && shares[size_class].old.length > 1 &&
                     total_at_level_of(size_class) > limit;
       step++)
    trim_one(size_class);
}

static size_t fullest_class(void) {
  size_t fullest = 1;
  for (size_t size_class = 2; size_class < SIZE_CLASSES; size_class++)
    fullest = held[size_class] > held[fullest] ? size_class : fullest;
  return fullest;
}

/* Trims one of the classes that hold too much. They take turns, because long-lived blocks may keep
 * every slab of the fullest class in use. */
static void trim_next_class(size_t limit) {
  static size_t turn;
  if (quarantine_bytes() <= limit)
    return;
  do
    turn = turn % (SIZE_CLASSES - 1) + 1;
  while (total_at_level_of(turn) <= limit);
  trim(turn, limit);
}

void quarantine_set_budget(size_t bytes) { budget = bytes; }

void quarantine_add(struct slab *slab) {
  if (!lock_acquire(&heap_lock))
    return; /* The next free in this slab will queue it. */
  if (!slab_is_listed(slab))
    enqueue(slab);
  lock_release(&heap_lock);
}

void quarantine_count(size_t size_class, int64_t slots) {
  if (!lock_acquire(&heap_lock))
    return;
  count(size_class, slots);
  /* The limit has a wide margin, so that a program which frees and allocates in waves does not keep
   * faulting its pages back in. */
  trim(size_class, 2 * budget + 16 * MB);
  lock_release(&heap_lock);
}

/* Takes a slab back from a thread's cache, and queues it if it has a free slot. Otherwise its next
 * free will queue it. */
static void take_back(struct slab *slab) {
  /* A free that still sees the flag has almost certainly cleared its slot's state, so the scan
   * below finds that slot. If it has not, the slot only waits until the next free in this slab. */
  __atomic_store_n(&slab->is_listed, false, __ATOMIC_SEQ_CST);
  for (size_t word = 0; word < slab_words(slab); word++)
    if (slab_free_slots(slab, word))
      return enqueue(slab);
}

struct slab *quarantine_exchange(size_t size_class, struct slab *spent, int64_t slots,
                                 bool *is_new) {
  if (!lock_acquire(&heap_lock))
    return NULL;
  struct share *share = &shares[size_class];
  count(size_class, slots);
  if (spent)
    take_back(spent);
  struct slab *slab;
  *is_new = !share->old.length || total_at_level_of(size_class) < budget;
  if (*is_new) {
    trim_next_class(budget + budget / 8);
    slab = slab_create(size_class);
  } else {
    slab = pop(&share->old);
    if (share->old.length + 1 < share->young.length)
      age_one(share);
  }
  lock_release(&heap_lock);
  return slab;
}

void quarantine_purge(void) {
  if (!lock_acquire(&heap_lock))
    return;
  for (size_t size_class = 1; size_class < SIZE_CLASSES; size_class++)
    for (size_t steps = 2 * (shares[size_class].young.length + shares[size_class].old.length);
         steps; steps--)
      trim_one(size_class);
  lock_release(&heap_lock);
}

size_t quarantine_bytes(void) { return total_at_level_of(fullest_class()); }
