/* tool/scan.h: reads the class records of an object, a library, an executable or an archive. */
#pragma once
#include "tool/catalog.h"
#include <stdbool.h>

/* Adds the file's classes to `catalog`. If it is unreadable, damaged, foreign or uninstrumented,
 * says so on stderr and returns false. An archive needs only one instrumented member. */
bool scan_file(const char *path, struct catalog *catalog);
