/* tool/growth.h: compares two looks at a running program's heap. docs/formats.md has their format.
 */
#pragma once
#include <jansson.h>

/* Joins the entries of a list that show the same stack. The runtime keeps apart stacks that differ
 * only in their thread, or in frames that it cannot show. */
void growth_join_entries(json_t *look);
/* Adds the members that start with "grown_" to `look` and to the entries of its lists. */
void growth_add(json_t *look, const json_t *earlier);
