// The pass reads clang's value names, so the wrappers keep them whatever the build asks for.
// RUN: %vptrsan_cxx -g -w -fdiscard-value-names %s -o %t && not %t 2>&1 | FileCheck %s
struct Base {
  ~Base() {}
  virtual int kind() { return 1; }
};
struct Derived : Base {
  int kind() override { return 2; }
};

int main() {
  Base *volatile object = new Derived;
  delete object;
  // CHECK: ERROR: VptrSanitizer: type-confusion
  // CHECK: #0 {{.*}} in main {{.*}}.cpp:[[@LINE-2]]
}
