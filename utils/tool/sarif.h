/* tool/sarif.h: prints bugs as SARIF 2.1.0, which code review tools show beside the source. */
#pragma once
#include "tool/bugs.h"
#include <stdbool.h>

/* Prints the bugs to stdout. Files under the current folder are named relative to it. Pass false
 * for `is_complete` if some reports could not be read. */
void sarif_print(const struct bugs *bugs, bool is_complete);
