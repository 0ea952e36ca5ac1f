// One entry lists the two functions that take the struct. An internal function is not listed.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-note-structs,vptrsan-list-shared-structs | FileCheck %s --implicit-check-not='"vptrsan.takes"'
// CHECK: @__vptrsan_shared_struct = {{.*}} i32 2, [2 x i64] {{.*}} section "vptrsan_shared_structs"
struct Point {
  int x, y;
};
int elsewhere(Point p);
static int internal(const Point *p) { return elsewhere(*p); }
int shared(const Point *p) { return internal(p); }
