; A virtual call gets a marker after its vptr's load, unless its function opts out.
; RUN: %opt -S -passes=vptrsan-mark-uses %s | FileCheck %s --implicit-check-not='call void @__vptrsan'
target triple = "x86_64-pc-linux-gnu"

; The site ends with the slot, the kind of use, the cache's column and the function's name.
; CHECK: @__vptrsan_site.{{.*}} i32 2, i16 0, i16 0, [1 x i8] zeroinitializer }

; CHECK-LABEL: define void @checked(
; CHECK-NEXT:    %vptr = load {{.*}} !vptrsan.exempt
; CHECK-NEXT:    call void @__vptrsan_check(ptr %object, ptr %vptr, ptr @__vptrsan_site.
; CHECK:         %function = load {{.*}} !vptrsan.exempt
define void @checked(ptr %object) "vptrsan.checked" {
  %vptr = load ptr, ptr %object
  %slot = getelementptr inbounds ptr, ptr %vptr, i64 2
  %function = load ptr, ptr %slot
  call void %function(ptr nonnull dereferenceable(16) %object)
  ret void
}

; CHECK-LABEL: define void @opted_out(
define void @opted_out(ptr %object) {
  %vptr = load ptr, ptr %object
  %slot = getelementptr inbounds ptr, ptr %vptr, i64 2
  %function = load ptr, ptr %slot
  call void %function(ptr nonnull dereferenceable(16) %object)
  ret void
}
