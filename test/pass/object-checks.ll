; A use of a vptr is tested inline. The runtime is called only from a block that is seldom reached.
; RUN: %instrument | FileCheck %s
; RUN: %instrument -vptrsan-mode=objects | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @virtual_call(
; CHECK-NOT:     call
; CHECK:         br i1 {{.*}}, label %[[SLOW:[^ ,]+]], !prof ![[LIKELY:[0-9]+]]
; CHECK-NOT:     call
; CHECK:         call void %function(
; CHECK-NEXT:    ret void
; CHECK:       {{^}}[[SLOW]]:
; CHECK-NEXT:    call preserve_allcc void @__vptrsan_check_object(ptr %object, ptr @__vptrsan_site.
define void @virtual_call(ptr %object) {
  %vptr = load ptr, ptr %object
  %slot = getelementptr inbounds ptr, ptr %vptr, i64 2
  %function = load ptr, ptr %slot
  call void %function(ptr nonnull dereferenceable(16) %object)
  ret void
}

; CHECK-LABEL: define void @returns_a_struct(
; CHECK:         @__vptrsan_check_object(ptr %object,
define void @returns_a_struct(ptr %object, ptr %result) {
  %vptr = load ptr, ptr %object
  %slot = getelementptr inbounds ptr, ptr %vptr, i64 0
  %function = load ptr, ptr %slot
  call void %function(ptr sret([4 x i64]) %result, ptr nonnull dereferenceable(8) %object)
  ret void
}

; CHECK-LABEL: define ptr @virtual_base(
; CHECK:         @__vptrsan_check_object(ptr %object,
define ptr @virtual_base(ptr %object) {
  %vptr = load ptr, ptr %object
  %slot = getelementptr i8, ptr %vptr, i64 -24
  %offset = load i64, ptr %slot
  %base = getelementptr inbounds i8, ptr %object, i64 %offset
  ret ptr %base
}

; CHECK-LABEL: define ptr @dynamic_cast(
; CHECK:         @__vptrsan_check_object(ptr %object,
define ptr @dynamic_cast(ptr %object, ptr %from, ptr %to) {
  %result = call ptr @__dynamic_cast(ptr %object, ptr %from, ptr %to, i64 0)
  ret ptr %result
}

declare ptr @__dynamic_cast(ptr, ptr, ptr, i64)

; CHECK: ![[LIKELY]] = !{!"branch_weights", i32 {{[0-9][0-9][0-9][0-9]+}}, i32 1}
