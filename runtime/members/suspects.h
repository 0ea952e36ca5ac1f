/* members/suspects.h: finds the use of a member that a live polymorphic object does not have.
 *
 * To check the class at every access would be slow. So an object is marked as a suspect when a
 * downcast takes it for another class, or when it is of a class whose layout is disputed. Only the
 * accesses that then meet the mark are judged. There is no lock, and the shadow must be mapped. */
#pragma once
#include "members/marks.h"
#include "members/member_use.h"

/* Marks the object at `vptr_at`, which has been cast down to `derived` although it is not one.
 * `base_offset` is where the source of the cast lies in that class. */
void suspects_mark_downcast(uintptr_t vptr_at, const struct vptrsan_class *derived,
                            size_t base_offset, const struct frame_record *frame);
/* Marks an object that is being constructed, and whose class is defined in two ways. */
KEEPS_REGISTERS void suspects_mark_disputed(uintptr_t vptr_at, const struct vptrsan_class *c);

/* Judges a use that has met the mark at `at`. The path may be null, for a store to no member. After
 * many harmless uses a granule loses its mark, so that the program runs fast again. */
struct member_verdict suspects_classify(struct member_use use, uintptr_t at,
                                        const struct mark *mark);
/* Returns whether a verdict on a layout holds, and fills in the definition that the code expects.
 * It takes the lock of the instrumented modules. */
bool suspects_confirm_layout(struct member_verdict *verdict) CORE_API(suspects_confirm_layout);
