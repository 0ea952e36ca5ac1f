; A marker goes if a later one on the same address says more, and no call in between can see it.
; RUN: %opt -S -passes=vptrsan-prune-repeats %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @adjacent(
; CHECK-NEXT:    call i64 @__vptrsan_construct(ptr %object, ptr %derived,
; CHECK-NEXT:    call i64 @__vptrsan_destroy_end(ptr %object, i64 24,
; CHECK-NEXT:    ret void
define void @adjacent(ptr %object, ptr %base, ptr %derived) {
  call i64 @__vptrsan_construct(ptr %object, ptr %base, ptr null, i64 0)
  call i64 @__vptrsan_construct_more(ptr %object, ptr %derived, ptr null, i64 0)
  call i64 @__vptrsan_destroy_end(ptr %object, i64 8, i64 0)
  call i64 @__vptrsan_destroy_end(ptr %object, i64 24, i64 0)
  ret void
}

; CHECK-LABEL: define void @used_between(
; CHECK-NEXT:    call i64 @__vptrsan_construct(ptr %object, ptr %base,
; CHECK-NEXT:    call void @use(
; CHECK-NEXT:    call i64 @__vptrsan_construct_more(ptr %object, ptr %derived,
define void @used_between(ptr %object, ptr %base, ptr %derived) {
  call i64 @__vptrsan_construct(ptr %object, ptr %base, ptr null, i64 0)
  call void @use(ptr %object)
  call i64 @__vptrsan_construct_more(ptr %object, ptr %derived, ptr null, i64 0)
  ret void
}

declare void @use(ptr)
declare i64 @__vptrsan_construct(ptr, ptr, ptr, i64)
declare i64 @__vptrsan_construct_more(ptr, ptr, ptr, i64)
declare i64 @__vptrsan_destroy_end(ptr, i64, i64)
