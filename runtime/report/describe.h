/* report/describe.h: the parts of a diagnosis. Each adds to a finding. */
#pragma once
#include "report/finding.h"

/* The kind, class, sentence and history for a fault that has a verdict. */
void describe_object(struct finding *f);
/* The sentence for a bad access, and the history of an object that it touched. */
void describe_access(struct finding *f);
/* The slot, block or variable that `address` belongs to, with its history. */
void describe_place(struct finding *f, uintptr_t address);
/* Empty for a heap block. */
struct slice describe_variable_name(const struct place *place) CORE_API(describe_variable_name);
/* All that is known of an address, for a debugger. */
void describe_address(struct finding *f, uintptr_t address);

/* Draws the object that has a vptr at `vptr_at`, with [mark, mark + mark_size) pointed out. */
void draw_object(struct finding *f, uintptr_t vptr_at, uint64_t record, uintptr_t mark,
                 size_t mark_size);
/* If the overwrite in `cell` ran on from the object before, says so and draws that one. */
void draw_overflow_source(struct finding *f, uintptr_t vptr_at, uint64_t record);
/* The vptr of the nearest known object that covers `address`, or 0. */
uintptr_t draw_find_object(const struct finding *f, uintptr_t address);
