; The call that follows a push_back is made only if the runtime has asked for it.
; RUN: %opt -S -passes=vptrsan-skip-settled %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK: call void @__vptrsan_close_container(ptr %v, i64 16)
; CHECK-NEXT: [[NEEDED:%.*]] = icmp ne i64 %type, -1
; CHECK-NEXT: br i1 [[NEEDED]]
; CHECK: call void @__vptrsan_close_container(ptr %v, i64 %type)
define void @f(ptr %v, i64 %type) {
  call void @__vptrsan_close_container(ptr %v, i64 16)
  call void @__vptrsan_close_container(ptr %v, i64 %type)
  ret void
}

declare void @__vptrsan_close_container(ptr, i64)
