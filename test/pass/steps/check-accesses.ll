; Neighbouring accesses share one inline test, and a repeated access needs none.
; RUN: %opt -S -passes=vptrsan-check-accesses %s \
; RUN:   | FileCheck %s --implicit-check-not='br i1' --implicit-check-not=' call '
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @neighbours(
; CHECK:         br i1
; CHECK:         call preserve_allcc void @__vptrsan_load8(ptr %pair)
; CHECK:         call preserve_allcc void @__vptrsan_store8(
; CHECK:         %first = load
define void @neighbours(ptr %pair) "vptrsan.checked" {
  %first = load i64, ptr %pair
  %second = getelementptr i64, ptr %pair, i64 1
  store i64 %first, ptr %second
  %again = load i64, ptr %pair
  ret void
}

; CHECK-LABEL: define void @exempt(
define void @exempt(ptr %pointer) "vptrsan.checked" {
  store i64 0, ptr %pointer, !vptrsan.exempt !{}
  ret void
}

; CHECK-LABEL: define void @opted_out(
define void @opted_out(ptr %pointer) {
  store i64 0, ptr %pointer
  ret void
}
