; A function is listed only if its frame hands out no memory but guarded locals.
; RUN: %opt -S -passes=vptrsan-list-frames %s | FileCheck %s --implicit-check-not=pcsections
target triple = "x86_64-pc-linux-gnu"

; CHECK: define void @all_guarded({{.*}} !pcsections [[SECTION:![0-9]+]]
define void @all_guarded() "vptrsan.checked" {
  %buffer = alloca [16 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @variadic(...) "vptrsan.checked" {
  ret void
}

define void @passes_by_value(ptr %record) "vptrsan.checked" {
  call void @use(ptr byval([4 x i64]) %record)
  ret void
}

define void @opted_out() {
  ret void
}

declare void @use(ptr)

; CHECK: [[SECTION]] = !{!"vptrsan_functions", [[FLAGS:![0-9]+]]}
; CHECK: [[FLAGS]] = !{i32 1}
