/* os/address_map.h: the fixed addresses that several parts of the runtime know. */
#pragma once
#include "base/bits.h"

#define HEAP_BEGIN ((uintptr_t)0x3d8000000000)
#define HEAP_BYTES (15 * TB)
