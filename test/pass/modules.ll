; Bitcode may be compiled twice, as with -save-temps. The second pass changes nothing.
; RUN: %instrument -o %t.once
; RUN: %opt -S < %t.once > %t.kept
; RUN: %opt -S -passes=vptrsan-mark,vptrsan-check < %t.once | diff %t.kept -
; RUN: FileCheck %s < %t.once
; CHECK: @llvm.global_ctors = {{.*}} @__vptrsan_add_module

; RUN: not %instrument -mtriple=riscv64-linux-gnu 2>&1 | FileCheck %s --check-prefix=FOREIGN
; FOREIGN: vptrsan supports Linux on x86-64 and AArch64, not riscv64
target triple = "x86_64-pc-linux-gnu"

@count = global i32 0

define i32 @load(ptr %pointer) {
  %value = load i32, ptr %pointer
  ret i32 %value
}
