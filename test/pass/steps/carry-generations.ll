; A loaded pointer takes its generation to a store and to a call. A number has none.
; RUN: %opt -S -vptrsan-check-recycled -passes=vptrsan-carry-generations %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

declare void @use(ptr)

; CHECK-LABEL: @moves(
; CHECK: [[G:%.*]] = call i64 @__vptrsan_generation_event.f(ptr %from)
; CHECK: call void @__vptrsan_generation_event.g(ptr %to, i64 [[G]])
; CHECK: call void @__vptrsan_generation_event.l(ptr @use, i64 [[G]], i64 poison
define void @moves(ptr %to, ptr %from) "vptrsan.carries" {
  %pointer = load ptr, ptr %from, align 8
  store ptr %pointer, ptr %to, align 8
  call void @use(ptr %pointer)
  ret void
}

; CHECK-LABEL: @counts(
; CHECK-NOT: call
; CHECK: ret void
define void @counts(ptr %counter) "vptrsan.carries" {
  %old = load i64, ptr %counter, align 8
  %new = add i64 %old, 1
  store i64 %new, ptr %counter, align 8
  ret void
}
