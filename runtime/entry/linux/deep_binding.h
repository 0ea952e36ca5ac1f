/* entry/linux/deep_binding.h: keeps the runtime in front of the C and C++ libraries for a library
 * that is loaded with RTLD_DEEPBIND.
 *
 * Such a library looks for each name in itself and its dependencies first. It would find libc's
 * free there, and call it with the runtime's blocks. */
#pragma once

/* Makes the symbol tables of the loaded C and C++ libraries give the runtime's address for each
 * function that the runtime replaces. All other names bind as the program asked. */
void deep_binding_prepare(void);
