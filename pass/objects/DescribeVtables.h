// DescribeVtables.h: tells the runtime of this file's vtables, and of the vptrs in its data.
#pragma once
#include "emit/Tables.h"

namespace vptrsan {

// Adds a struct vptrsan_vtable for each vtable that this file defines.
void describeVtables(Module &M, TableWriter &Tables);
// Lists the vptrs in static data, for which no constructor runs.
void describeStaticObjects(Module &M, TableWriter &Tables);

} // namespace vptrsan
