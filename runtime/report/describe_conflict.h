/* report/describe_conflict.h: words two definitions of a struct or a variable that disagree. The
 * caller holds the report lock. */
#pragma once
#include "report/finding.h"

void describe_conflict(struct finding *f);
