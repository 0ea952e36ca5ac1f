; A Check marker becomes a test of the shadow and a test of the type-check cache, with one slow path.
; RUN: %opt -S -passes=vptrsan-lower-checks %s | FileCheck %s --implicit-check-not='call void @__vptrsan'
target triple = "x86_64-pc-linux-gnu"

; Both sites have the key 12345. The first is a call, and the second a delete.
@call = constant { i32, i32, i32, i16, i16 } { i32 0, i32 12345, i32 2, i16 0, i16 0 }
@delete = constant { i32, i32, i32, i16, i16 } { i32 0, i32 12345, i32 1, i16 4, i16 0 }

; CHECK-LABEL: define void @calls(
; CHECK:         [[FLAGS:%.*]] = load i8,
; CHECK-NEXT:    and i8 [[FLAGS]], 64
; CHECK:         br i1 {{.*}}, label %[[SLOW:[0-9]+]], !prof
; CHECK:         add i64 {{.*}}, 12345
; CHECK:         br i1 {{.*}}, label %[[SLOW]], !prof
; CHECK:       {{^}}[[SLOW]]:
; CHECK-NEXT:    call preserve_allcc void @__vptrsan_check_object(ptr %object, ptr @call)
define void @calls(ptr %object, ptr %vptr) {
  call void @__vptrsan_check(ptr %object, ptr %vptr, ptr @call, i64 0)
  ret void
}

; A delete masks nothing, so a dying object fails the test. The lifetime marker stays as it is.
; CHECK-LABEL: define void @deletes(
; CHECK:         [[FLAGS:%.*]] = load i8,
; CHECK-NEXT:    icmp eq i8 [[FLAGS]], 64
; CHECK:         call void @__vptrsan_release(ptr %object)
; CHECK:         call preserve_allcc void @__vptrsan_check_object(ptr %object, ptr @delete)
define void @deletes(ptr %object, ptr %vptr) {
  call void @__vptrsan_check(ptr %object, ptr %vptr, ptr @delete, i64 0)
  call void @__vptrsan_release(ptr %object)
  ret void
}

declare void @__vptrsan_check(ptr, ptr, ptr, i64)
declare void @__vptrsan_release(ptr)
