#include "job.h"

void store(Job *fresh) { current = fresh; }
void store_unless_equal(Job *fresh) {
  if (current != fresh) store(fresh);
}
Job *choose(Job *(*get_old)(), Job *fresh) { return get_old() ? fresh : nullptr; }
void unrelated() {}
