/* check/member_access.h: reports the use of a member that the object does not have, or no longer
 * has. Any thread may call it. */
#pragma once
#include "members/member_use.h"

/* Checks a load or a store, first like any other and then against the marks that it meets. */
void member_access_check(struct member_use use, const struct frame_record *frame);
/* Checks a call of a member function that is not virtual. */
void member_access_check_call(struct member_use use, const struct frame_record *frame);
/* Checks a use of a pointer whose generation is over. */
void member_access_check_generation(struct member_use use, vptrsan_generation generation,
                                    const struct frame_record *frame);
