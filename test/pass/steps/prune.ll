; A local that no other code can reach loses its markers, unless one of its checks might fail.
; RUN: %opt -S -passes=vptrsan-prune %s | FileCheck %s --implicit-check-not='call {{.*}} @__vptrsan'
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @private(
define void @private(ptr %vptr) {
  %task = alloca [3 x ptr]
  call i64 @__vptrsan_construct(ptr %task, ptr %vptr, ptr null, i64 0)
  call i64 @__vptrsan_mark_destroyed(ptr %task, ptr null, i32 0, i64 0)
  ret void
}

; CHECK-LABEL: define void @escapes(
; CHECK:         call i64 @__vptrsan_construct(
; CHECK:         call i64 @__vptrsan_mark_destroyed(
define void @escapes(ptr %vptr) {
  %task = alloca [3 x ptr]
  call i64 @__vptrsan_construct(ptr %task, ptr %vptr, ptr null, i64 0)
  call void @use(ptr %task)
  call i64 @__vptrsan_mark_destroyed(ptr %task, ptr null, i32 0, i64 0)
  ret void
}

; CHECK-LABEL: define void @may_fail(
; CHECK:         call void @__vptrsan_check(
define void @may_fail(ptr %site) {
  %task = alloca [3 x ptr]
  %vptr = load ptr, ptr %task
  call void @__vptrsan_check(ptr %task, ptr %vptr, ptr %site, i64 0)
  ret void
}

declare void @use(ptr)
declare i64 @__vptrsan_construct(ptr, ptr, ptr, i64)
declare i64 @__vptrsan_mark_destroyed(ptr, ptr, i32, i64)
declare void @__vptrsan_check(ptr, ptr, ptr, i64)
