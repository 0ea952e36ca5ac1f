// A copy between overlapping ranges is reported, however short and however its size is known.
// RUN: %vptrsan_cxx -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -g -O2 %s -o %t && %t | FileCheck %s
// CHECK-COUNT-6: ERROR: VptrSanitizer: {{.*}}param-overlap
#include "../support/cases.h"

static char bytes[200];
static char *at(int offset) { return static_cast<char *>(kept = bytes + offset), static_cast<char *>(kept); }

CASE(constant_forwards) { memcpy(at(32 - wrong), at(0), 32); }
CASE(constant_backwards) { memcpy(at(0), at(32 - wrong), 32); }
CASE(one_base) { wrong ? memcpy(bytes + 4, bytes, 32) : memmove(bytes + 4, bytes, 32), peek(bytes); }
CASE(variable) { memcpy(at(ten - wrong), at(0), ten); }
CASE(string_onto_itself) { strcpy(at(wrong ? 0 : ten), at(0)); }
CASE(padded_onto_itself) { strncpy(at(wrong ? 0 : ten), at(0), ten); }
VALID(onto_itself) { memcpy(at(0), at(0), 32); }
