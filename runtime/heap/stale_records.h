/* heap/crowding.h: in memory that is reused with another layout, dead objects' history takes the
 * registry's dense cells from new objects. Where that has happened, it is dropped before reuse. */
#pragma once
#include "heap/size_class.h"

void crowding_start(void);
/* By size class. */
extern bool crowded_classes[SIZE_CLASSES];
