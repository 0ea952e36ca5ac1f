; With the option, a class's operators are called only if the heap declines. A placement form stays.
; RUN: %opt -S -passes=vptrsan-bypass-pools -vptrsan-bypass-pools %s | FileCheck %s
; RUN: %opt -S -passes=vptrsan-bypass-pools %s | not grep __vptrsan_bypass
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define ptr @create(
; CHECK:         [[HEAP:%.*]] = call ptr @__vptrsan_bypass_new(i64 24, i64 0)
; CHECK:         br i1
; CHECK:         %block = call ptr @_ZN4TasknwEm(i64 24)
; CHECK:         [[EITHER:%.*]] = phi ptr [ %block, {{.*}} ], [ [[HEAP]],
; CHECK:         ret ptr [[EITHER]]
define ptr @create() {
  %block = call ptr @_ZN4TasknwEm(i64 24)
  ret ptr %block
}

; CHECK-LABEL: define void @destroy(
; CHECK:         call i32 @__vptrsan_bypass_delete(ptr %block)
; CHECK:         br i1
; CHECK:         call void @_ZN4TaskdlEPv(ptr %block)
define void @destroy(ptr %block) {
  call void @_ZN4TaskdlEPv(ptr %block)
  ret void
}

; CHECK-LABEL: define ptr @place(
; CHECK-NEXT:    %block = call ptr @_ZN4TasknwEmPv(
; CHECK-NEXT:    ret ptr %block
define ptr @place(ptr %slot) {
  %block = call ptr @_ZN4TasknwEmPv(i64 24, ptr %slot)
  ret ptr %block
}

declare ptr @_ZN4TasknwEm(i64)
declare ptr @_ZN4TasknwEmPv(i64, ptr)
declare void @_ZN4TaskdlEPv(ptr)
