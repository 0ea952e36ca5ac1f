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

; The first destructor stays, and so does that of a base whose class a call could see.
; CHECK-LABEL: define void @bases(
; CHECK-NEXT:    call i64 @__vptrsan_destroy_begin(ptr %object, ptr %first,
; CHECK-NEXT:    call i64 @__vptrsan_destroy_begin(ptr %object, ptr %third,
; CHECK-NEXT:    call void @use(
; CHECK-NEXT:    call i64 @__vptrsan_destroy_end(
define void @bases(ptr %object, ptr %first, ptr %second, ptr %third, ptr %fourth) {
  call i64 @__vptrsan_destroy_begin(ptr %object, ptr %first, ptr null, i64 0)
  call i64 @__vptrsan_destroy_begin(ptr %object, ptr %second, ptr null, i64 0)
  call i64 @__vptrsan_destroy_begin(ptr %object, ptr %third, ptr null, i64 0)
  call void @use(ptr %object)
  call i64 @__vptrsan_destroy_begin(ptr %object, ptr %fourth, ptr null, i64 0)
  call i64 @__vptrsan_destroy_end(ptr %object, i64 8, i64 0)
  ret void
}

declare i64 @__vptrsan_destroy_begin(ptr, ptr, ptr, i64)
declare void @use(ptr)
declare i64 @__vptrsan_construct(ptr, ptr, ptr, i64)
declare i64 @__vptrsan_construct_more(ptr, ptr, ptr, i64)
declare i64 @__vptrsan_destroy_end(ptr, i64, i64)
