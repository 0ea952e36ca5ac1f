/* members/members.h: hands an access that has met a mark to the code that made the mark. Any thread
 * may call it. It does not call libc. */
#pragma once
#include "members/member_use.h"

/* Returns the first error that the marks show. Such a verdict is provisional: see destroyed_confirm
 * and suspects_confirm_layout. The path may be null for a store. A store that is no error removes
 * the marks of the destroyed objects that it overwrites. */
struct member_verdict members_classify(struct member_use use) CORE_API(members_classify);
