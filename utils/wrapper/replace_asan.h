/* wrapper/replace_asan.h: carries out -fvptrsan-replace-asan, for a build that has
 * AddressSanitizer's flags wired in. */
#pragma once
#include "wrapper/settings.h"

/* Removes AddressSanitizer's flags from `arguments`, and sets in `settings` what stands in for
 * them. */
void replace_asan(struct list *arguments, struct settings *settings);
