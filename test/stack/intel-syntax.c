// The code that enters a frame is valid for an external assembler in either syntax.
//
// RUN: %vptrsan_cc -g -O2 -fno-integrated-as -gdwarf-4 -masm=intel %s -o %t && not %t 2>&1 | FileCheck %s
// RUN: %vptrsan_cc -g -O2 -fno-integrated-as -gdwarf-4 -masm=att %s -o %t && not %t 2>&1 | FileCheck %s
// CHECK: stack-buffer-overflow
// CHECK: local variable 'name' in the frame of greet
static char *volatile kept;

__attribute__((noinline)) static void greet(int at) {
  char name[8];
  kept = name;
  kept[at] = 1;
  kept = 0;
}

int main(void) {
  greet(0); // A thread's first frame is entered by a call.
  greet(8);
}
