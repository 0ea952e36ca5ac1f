/* tool/paths.h: tidies the paths in reports. The caller frees each result. */
#pragma once

/* Returns the current folder, with a final slash. */
char *paths_current_folder(void);
/* Returns `path` as an absolute path with no "." or ".." in it. A relative one starts at `folder`.
 * The file need not exist. */
char *paths_normalize(const char *folder, const char *path);
