// A function that other files can reach keeps a note of the struct that it takes.
// RUN: %tagged_ir -w | %opt -S -passes=vptrsan-note-structs | FileCheck %s
struct Point {
  int x, y;
};
// CHECK: define {{.*}} @shared({{.*}} [[NOTED:#[0-9]+]]
extern "C" int shared(const Point *p) { return p->x; }
// CHECK: attributes [[NOTED]] = {{.*}} "vptrsan.takes"="0
