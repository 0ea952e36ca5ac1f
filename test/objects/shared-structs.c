// Files that share a function must agree on the members of the structs that it takes.
// RUN: echo '%vptrsan_cc -g -fPIC -DLIBRARY $1 -c %s -o %t.1.o && %vptrsan_cc -g -c %s -o %t.2.o &&' > %t.sh
// RUN: echo '%vptrsan_cc -shared %t.1.o -o %t.so && %vptrsan_cc %t.2.o %t.so -o %t.dynamic &&' >> %t.sh
// RUN: echo '%vptrsan_cc -Wl,--gc-sections %t.2.o %t.1.o -o %t.static' >> %t.sh

// RUN: sh %t.sh -DMOVED
// RUN: %status 1 %t.dynamic 2>&1 | FileCheck %s --check-prefixes=RUNS,NAMED,CHECK
// RUN: %status 1 %t.static 2>&1 | FileCheck %s --check-prefixes=RUNS,CHECK
// RUN: env VPTRSAN_OPTIONS=detect_odr_violation=0 %t.static
// RUN: %status 1 %vptrsan layouts %t.dynamic %t.so | FileCheck %s --check-prefixes=TOOL,CHECK
// RUN: %status 1 %vptrsan layouts %t.1.o %t.2.o | FileCheck %s --check-prefixes=TOOL,CHECK
// RUN: %status 1 %vptrsan layouts %t.static | FileCheck %s
// RUNS: ERROR: VptrSanitizer: layout-mismatch
// NAMED: Two files share the function server_port, but define the server that it works on differently.
// TOOL: server differs between {{.*}}, which share server_port:
// CHECK: > {{.*}}server::backlog{{.*}} <- first difference

// A library may have private members at the end, use reserved space, and rename a member.
// RUN: sh %t.sh -DEXTENDED && %t.dynamic && %t.static && %vptrsan layouts %t.dynamic %t.so
// That is not so for a struct that is passed by value.
// RUN: sh %t.sh -DCOPIED && %status 1 %t.static 2>&1 | FileCheck %s --check-prefix=COPIED
// COPIED: define the extent that it works on
struct server {
#ifdef EXTENDED
  int descriptor, port, backlog, reserved[3];
  short clicks, padding1;
  long private_state;
#else
  int fd;
#ifdef MOVED
  int backlog;
#endif
  int port, reserved[4];
  short padding1, padding2;
#endif
};

typedef struct {
  int width, height;
#ifdef COPIED
  int depth;
#endif
} extent;

int server_port(const struct server *s);
int area(extent e);

/* Each file has an unrelated struct of this name, which it shares with no other. */
#ifdef LIBRARY
struct node {
  long key, value;
};
long library_key(struct node *n) { return n->key; }
int server_port(const struct server *s) { return s->port; }
int area(extent e) { return e.width * e.height; }
#else
struct node {
  int value, key;
};
int own_key(struct node *n) { return n->key; }
int main(void) { return server_port(&(struct server){0}) + area((extent){0}); }
#endif
