; A marker becomes a cold call, unless the optimiser has proved its index inside.
; RUN: %opt -S -passes=vptrsan-lower-indices %s | FileCheck %s --implicit-check-not='call '
target triple = "x86_64-pc-linux-gnu"

; CHECK: [[OUTSIDE:%.*]] = xor i1 %inside, true
; CHECK-NEXT: br i1 [[OUTSIDE]]
; CHECK: call preserve_allcc void @__vptrsan_leave_array(ptr %array, ptr %site, i64 %offset)
define void @f(i1 %inside, ptr %array, ptr %site, i64 %offset) {
  call void @__vptrsan_check_index(i1 true, ptr %array, ptr %site, i64 0)
  call void @__vptrsan_check_index(i1 %inside, ptr %array, ptr %site, i64 %offset)
  ret void
}

declare void @__vptrsan_check_index(i1, ptr, ptr, i64)
