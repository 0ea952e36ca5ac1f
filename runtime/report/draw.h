/* report/draw.h: adds to a finding a drawing of an object's bases, vptrs and members. The caller
 * holds the report lock. */
#pragma once
#include "report/finding.h"

/* Draws an object of class `c` at `start`. `note` follows each member that lies in
 * [mark, mark + mark_size). */
void draw_class(struct finding *f, uintptr_t start, const struct vptrsan_class *c, uintptr_t mark,
                size_t mark_size, const char *note);
/* The same for the polymorphic object whose vptr is at `vptr_at`, if its layout is known. */
void draw_object(struct finding *f, uintptr_t vptr_at, uint64_t record, uintptr_t mark,
                 size_t mark_size);
/* If the write that damaged this vptr ran on from the object before it, says so and draws that one.
 */
void draw_overflow_source(struct finding *f, uintptr_t vptr_at, uint64_t record);
/* Returns the address of the vptr of the nearest known object that covers `address`, or 0. */
uintptr_t draw_find_object(const struct finding *f, uintptr_t address);
