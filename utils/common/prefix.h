/* common/prefix.h: finds the installation that the running program belongs to. */
#pragma once

/* Returns the folder that holds bin, lib and include, with links resolved and no final slash.
 * The caller frees it. Ends the process if /proc is not mounted. */
char *prefix_find(void);
