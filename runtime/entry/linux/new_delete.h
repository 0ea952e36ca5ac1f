/* entry/linux/new_delete.h: the runtime's global operator new and delete. */
#pragma once

/* Finds out whether the program has replaced malloc or any operator, and warns if that weakens the
 * checks. An operator that runs before the library's constructor calls this itself. */
void new_delete_start(void);
