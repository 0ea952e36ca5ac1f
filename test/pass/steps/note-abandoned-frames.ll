; The runtime is told before a throw or a longjmp and after a setjmp, but not before an exit.
; RUN: %opt -S -passes=vptrsan-note-abandoned-frames %s | FileCheck %s --implicit-check-not='call void @__vptrsan'
; RUN: %opt -S -passes=vptrsan-note-abandoned-frames -vptrsan-mode=objects %s | not grep __vptrsan
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @throws(
; CHECK-NEXT:    call void @__vptrsan_abandon_frames()
; CHECK-NEXT:    call void @__cxa_throw(
define void @throws(ptr %exception) {
  call void @__cxa_throw(ptr %exception, ptr null, ptr null)
  unreachable
}

; CHECK-LABEL: define void @jumps(
; CHECK-NEXT:    call i32 @setjmp(
; CHECK-COUNT-2: call void @__vptrsan_abandon_frames()
; CHECK-NEXT:    call void @longjmp(
define void @jumps(ptr %buffer) {
  call i32 @setjmp(ptr %buffer)
  call void @longjmp(ptr %buffer, i32 1)
  unreachable
}

; CHECK-LABEL: define void @exits(
define void @exits() {
  call void @exit(i32 0)
  unreachable
}

declare void @__cxa_throw(ptr, ptr, ptr) noreturn
declare i32 @setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare void @exit(i32) noreturn
