/* entry/linux/precedence.h: makes this library's definitions win, whatever the order of the link.
 */
#pragma once

/* Redirects to this library the functions that a well-known allocator, the C++ library or a weak
 * stub of the sanitizer interface defines ahead of it. The program's own malloc and operator new
 * are left alone. Call it once, at start-up, and only if this library was loaded with the
 * executable. It does not allocate. */
void precedence_take(void);
