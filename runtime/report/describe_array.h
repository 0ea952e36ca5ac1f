/* report/describe_array.h: words an index or a string that has left its array. The caller holds the
 * report lock. */
#pragma once
#include "report/finding.h"

void describe_array(struct finding *f);
