// An inline variable or a template's is checked until the first copy of its initializer begins,
// whichever file holds that copy. $USE chooses what the first file's initializer touches.
// DEFINE: %{first} = -std=c++17 -g -DFIRST -c %s -o %t.first.o
// RUN: %vptrsan_cxx %{first} && %vptrsan_cxx -std=c++17 -g -O0 %t.first.o %s -o %t.0
// RUN: %vptrsan_cxx -std=c++17 -g -O2 %t.first.o %s -o %t.2
// RUN: env USE=harmless %t.0 && env USE=harmless %t.2
// RUN: env USE=inline %status 1 %t.0 2>&1 | FileCheck %s -DNAME=names
// RUN: env USE=inline %status 1 %t.2 2>&1 | FileCheck %s -DNAME=names
// RUN: env USE=member %status 1 %t.2 2>&1 | FileCheck %s -DNAME=Settings::paths
// RUN: env USE=template %status 1 %t.0 2>&1 | FileCheck %s -DNAME='Factory<int>::makers'
// RUN: env USE=template %status 1 %t.2 2>&1 | FileCheck %s -DNAME='Factory<int>::makers'
// RUN: env USE=variable_template %status 1 %t.2 2>&1 | FileCheck %s -DNAME='spares<char>'
// RUN: env USE=virtual %status 1 %t.2 2>&1 | FileCheck %s -DNAME=logger
// A template's constant is checked only on request.
// RUN: env USE=harmless ASAN_OPTIONS=check_initialization_order=1 %status 1 %t.2 2>&1 | FileCheck %s -DNAME='Factory<int>::id'
//
// Here an uninstrumented library has built the executable's copies before that is started.
// RUN: %plain_cxx -std=c++17 -DBUILDER -fPIC -shared %s -o %t.so
// RUN: %vptrsan_cxx -std=c++17 -O2 %t.first.o %s -Wl,--no-as-needed %t.so -o %t.linked && env USE=all %t.linked
// Here it builds them later, while they are poisoned.
// RUN: %vptrsan_cxx -std=c++17 -O2 -rdynamic %t.first.o %s -o %t.loading && env USE=all LOAD=%t.so %t.loading
// RUN: env USE=all LOAD=%t.so ASAN_OPTIONS=strict_init_order=1 %t.loading
// CHECK: ERROR: VptrSanitizer: initialization-order-fiasco
// CHECK: global variable '[[NAME]]{{.*}}', defined in {{.*}}inline-initialization.cpp:{{[0-9]+}}.
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <vector>

void touch(const char *what);

#ifdef FIRST
static int early = [] {
  if (getenv("LOAD") && !dlopen(getenv("LOAD"), RTLD_NOW))
    abort();
  touch(getenv("USE"));
  return 0;
}();
#else
struct Logger {
  virtual void write() { lines++; }
  long lines = rand();
};
template <class T> struct Factory {
  static std::map<int, T> makers;
  static const long id;
};
template <class T> std::map<int, T> Factory<T>::makers;
template <class T> const long Factory<T>::id = rand();
template <class T> std::vector<T> spares(3);
struct Settings {
  static inline std::map<int, int> paths;
};
inline std::map<int, int> names;
inline Logger logger;
static volatile long sink;

#ifdef BUILDER
void instantiate() { sink = Factory<int>::makers.size() + Factory<int>::id + spares<char>.size(); }
#else
void touch(const char *what) {
  const auto uses = [&](const char *kind) { return !strcmp(what, kind) || !strcmp(what, "all"); };
  if (uses("inline"))
    names[1] = 2;
  if (uses("member"))
    Settings::paths[1] = 2;
  if (uses("template"))
    Factory<int>::makers[1] = 2;
  if (uses("variable_template"))
    sink = spares<char>.size();
  Logger *volatile unknown = &logger;
  if (uses("virtual"))
    unknown->write();
  if (uses("harmless"))
    sink = Factory<int>::id + reinterpret_cast<long>(&names);
}

int main() {
  touch("all");
  return names.size() + Factory<int>::makers.size() + spares<char>.size() != 5;
}
#endif
#endif
