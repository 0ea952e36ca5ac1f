/* entry/linux/precedence.h: makes this library's definitions win, whatever the order of the link.
 */
#pragma once

/* Redirects to this library what a well-known allocator, the C++ library or a weak stub of the
 * sanitizer interface defines ahead of it. The program's own malloc and operator new stay. Call it
 * once, at start-up, and only if this library came with the executable. It does not allocate. */
void precedence_take(void);
