/* entry/abi/faults.h: gives the core library's entry points what the heap library knows of an
 * address. The core also runs without that library, so it reaches it through pointers. */
#pragma once
#include "report/fault.h"

/* The heap library's access_classify and access_locate. */
struct memory_queries {
  enum kind (*classify)(uintptr_t address, const struct frame_record *frame);
  bool (*locate)(uintptr_t address, const struct frame_record *frame, struct place *place);
};
/* The heap library calls this once, as it starts. */
void faults_set_queries(struct memory_queries queries) CORE_API(faults_set_queries);

/* Returns the kind of error that a read of `address` is, or KIND_NONE. */
enum kind faults_classify(uintptr_t address, const struct frame_record *frame);
/* Returns the block or variable nearest to `address`. Its kind is PLACE_UNKNOWN if there is none.
 */
struct place faults_locate(uintptr_t address, const struct frame_record *frame);
/* Fills in the fault's place, and reports it. */
void faults_report(struct fault *fault);
