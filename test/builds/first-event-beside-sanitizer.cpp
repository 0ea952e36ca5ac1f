// Beside another sanitizer there is no shadow. A destructor that libc calls, before any object has been
// checked, must end its object all the same.
// RUN: %vptrsan_cxx -g -O2 -fsanitize=address %s -o %t && not %t 2>&1 | FileCheck %s
// CHECK: ERROR: VptrSanitizer: use-after-destroy
// CHECK: in User::~User
struct Log {
  virtual ~Log();
  virtual int write() { return 0; }
};
Log::~Log() = default;

static Log *volatile current;
static struct User {
  ~User() { current->write(); }
} user;
static Log destroyed_first;

int main() { current = &destroyed_first; }
