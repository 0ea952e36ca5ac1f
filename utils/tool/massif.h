/* tool/massif.h: prints looks at a running program's heap as a Massif profile. */
#pragma once
#include <jansson.h>

/* Prints the snapshot with this number, and the profile's header before the first. The output is a
 * whole profile after each call. */
void massif_print(const json_t *look, long number);
