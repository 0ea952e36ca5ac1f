/* entry/linux/cxx_library.h: what operator new needs of the C++ library when memory runs out.
 *
 * The runtime does not link that library, so these look for it. They may call the loader. `frame`
 * is the frame of the operator, whose caller is likely to have the library. */
#pragma once
#include "base/compiler.h"

typedef void new_handler(void);

/* Returns the handler that std::set_new_handler has set, or null. */
new_handler *cxx_library_new_handler(const struct frame_record *frame);
/* Throws std::bad_alloc. It returns if no C++ library can be found. */
void cxx_library_throw_bad_alloc(const struct frame_record *frame);
