; An object needs no mark if its storage is freed before any other call is made.
; RUN: %opt -S -passes=vptrsan-prune-short-marks %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @freed_at_once(
; CHECK-NEXT:    call void @free(
define void @freed_at_once(ptr %object) {
  call i64 @__vptrsan_mark_destroyed(ptr %object, ptr null, i32 0, i64 0)
  call void @free(ptr %object)
  ret void
}

; CHECK-LABEL: define void @freed_later(
; CHECK-NEXT:    call i64 @__vptrsan_mark_destroyed(
define void @freed_later(ptr %object) {
  call i64 @__vptrsan_mark_destroyed(ptr %object, ptr null, i32 0, i64 0)
  call void @work()
  call void @free(ptr %object)
  ret void
}

; CHECK-LABEL: define void @another_freed(
; CHECK-NEXT:    call i64 @__vptrsan_mark_destroyed(
define void @another_freed(ptr %object, ptr %other) {
  call i64 @__vptrsan_mark_destroyed(ptr %object, ptr null, i32 0, i64 0)
  call void @free(ptr %other)
  ret void
}

declare void @work()
declare void @free(ptr)
declare i64 @__vptrsan_mark_destroyed(ptr, ptr, i32, i64)
