; A marker that matters only where there is a mark becomes an inline test with a cold call.
; RUN: %opt -S -passes=vptrsan-lower-mark-tests %s | FileCheck %s --implicit-check-not='call void @__vptrsan'
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @member_call(
; CHECK:         br i1 {{.*}}, !prof
; CHECK:         call preserve_mostcc void @__vptrsan_check_call(ptr %object, ptr %path, i64 16)
define void @member_call(ptr %object, ptr %path) {
  call void @__vptrsan_check_call_if_marked(ptr %object, ptr %path, i64 16)
  ret void
}

; Sixteen bytes may touch three granules, so the mask is 0x080808.
; CHECK-LABEL: define void @small(
; CHECK:         and i32 {{.*}}, 526344
; CHECK:         br i1 {{.*}}, !prof
; CHECK:         call preserve_mostcc void @__vptrsan_unmark(ptr %object, i64 16)
define void @small(ptr %object) {
  call void @__vptrsan_unmark_if_marked(ptr %object, i64 16)
  ret void
}

; One load cannot test so much shadow, so the runtime is always called. Other markers stay.
; CHECK-LABEL: define void @large(
; CHECK-NEXT:    call preserve_mostcc void @__vptrsan_unmark(ptr %object, i64 64)
; CHECK-NEXT:    call i64 @__vptrsan_place(
define void @large(ptr %object) {
  call void @__vptrsan_unmark_if_marked(ptr %object, i64 64)
  call i64 @__vptrsan_place(ptr %object, i64 64, i64 0)
  ret void
}

declare void @__vptrsan_check_call_if_marked(ptr, ptr, i64)
declare void @__vptrsan_unmark_if_marked(ptr, i64)
declare i64 @__vptrsan_place(ptr, i64, i64)
