/* objects/classify.h: decides afresh whether an object may be used, once the inline check has
 * failed. It adopts the objects that the registry has missed, and fills the type-check cache.
 * Any thread may call in. The functions return a verdict, and the caller reports it. */
#pragma once
#include "objects/registry.h"

enum object_state {
  OBJECT_USABLE,
  OBJECT_POISONED, /* Its storage is out of bounds or has ended. */
  OBJECT_DESTROYED,
  OBJECT_DYING, /* Its destructor is running, and this use would run it again. */
  OBJECT_UNLOADED,
  OBJECT_OVERWRITTEN,
  OBJECT_ABSENT,
  OBJECT_TYPE_MISMATCH, /* It is alive, but not of the expected class. */
};

struct verdict {
  enum object_state state;
  uint64_t record; /* The record as it was found or, for a type mismatch, as it is now. */
  uintptr_t vptr;
  bool destroys; /* The use is a delete or a destructor call. */
  /* The remaining fields describe a type mismatch. */
  enum type_match match;
  const struct vptrsan_class *actual;
  const struct vptrsan_identity *nearest;
};

/* Returns whether a block that is being deleted may have held an object with a virtual destructor.
 * For `::delete` of one, compilers pass the size of the pointer's class rather than the
 * object's. */
bool classify_may_be_deleted_by_base(uintptr_t block, size_t size)
    CORE_API(classify_may_be_deleted_by_base);

/* Returns the verdict on the use that `site` describes. `is_poisoned` says that the caller has
 * found the object's storage to be out of bounds or ended. */
struct verdict classify_object(uintptr_t object, const struct vptrsan_site *site, bool is_poisoned,
                               const struct frame_record *frame);

/* Returns whether a live object is not of the class to which `site` casts it. */
bool classify_is_wrong_downcast(uintptr_t object, const struct vptrsan_site *site);
