/* report/describe_member.h: words the use of a member that an object does not have, or no longer
 * has. The caller holds the report lock. */
#pragma once
#include "report/finding.h"

/* Sets the class and the sentence for a fault that has a verdict on a member, and adds the object's
 * history and a drawing of it. */
void describe_member(struct finding *f);
