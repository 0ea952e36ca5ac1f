/* report/describe_place.h: says which pool slot, heap block or variable an address belongs to. The
 * caller holds the report lock. */
#pragma once
#include "report/finding.h"

/* Describes the finding's place and any pool slot in it, with their history. */
void describe_place(struct finding *f, uintptr_t address);
/* Returns the name of a variable. It is empty for a heap block. */
struct slice describe_variable_name(const struct place *place) CORE_API(describe_variable_name);
