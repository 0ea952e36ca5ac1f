/* entry/abi/faults.c: asks the heap library about an address, if that library is loaded. */
#include "entry/abi/faults.h"

static struct memory_queries heap_library;

void faults_set_queries(struct memory_queries queries) { heap_library = queries; }

enum kind faults_classify(uintptr_t address, const struct frame_record *frame) {
  return heap_library.classify && shadow_is_poison(address) ? heap_library.classify(address, frame)
                                                            : KIND_NONE;
}

struct place faults_locate(uintptr_t address, const struct frame_record *frame) {
  struct place place = {0};
  if (heap_library.locate)
    heap_library.locate(address, frame, &place);
  return place;
}

void faults_report(struct fault *fault) {
  fault->place = faults_locate(fault->address, fault->frame);
  report_fault(fault);
}
