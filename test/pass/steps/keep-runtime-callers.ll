; Calls to the runtime and to libc stop being tail calls. The program's own, and musttail, stay.
; RUN: %opt -S -passes=vptrsan-keep-runtime-callers %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define i64 @calls(
; CHECK-NEXT:    notail call void @__vptrsan_release(
; CHECK-NEXT:    notail call i64 @strlen(
; CHECK-NEXT:    {{^}}  tail call void @own(
; CHECK-NEXT:    musttail call i64 @strlen(
define i64 @calls(ptr %pointer) {
  tail call void @__vptrsan_release(ptr %pointer)
  tail call i64 @strlen(ptr %pointer)
  tail call void @own(ptr %pointer)
  %length = musttail call i64 @strlen(ptr %pointer)
  ret i64 %length
}

declare void @__vptrsan_release(ptr)
declare i64 @strlen(ptr)
declare void @own(ptr)
