; The most used of the runtime's replacements avoid the PLT, unless the file defines them itself.
; RUN: %opt -S -passes=vptrsan-bind-eagerly %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK: declare ptr @malloc(i64) [[EAGER:#[0-9]+]]
declare ptr @malloc(i64)
; CHECK: declare ptr @_Znwm(i64) [[EAGER]]
declare ptr @_Znwm(i64)
; CHECK: declare i32 @puts(ptr){{$}}
declare i32 @puts(ptr)

; CHECK: define void @free(ptr %block) {
define void @free(ptr %block) {
  ret void
}

; CHECK: [[EAGER]] = { nonlazybind }
