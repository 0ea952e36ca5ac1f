; The runtime is called only if a granule has the flag, or a pointer has a generation.
; RUN: %opt -S -vptrsan-check-recycled -passes=vptrsan-carry-generations,vptrsan-lower-generations %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK: and i8 {{.*}}, 16
; CHECK: br i1
; CHECK: [[FOUND:%.*]] = notail call preserve_allcc i64 @__vptrsan_load_generation(ptr %from)
; CHECK: [[G:%.*]] = phi i64 [ 0, {{.*}} ], [ [[FOUND]],
; CHECK: br i1
; CHECK: call preserve_allcc void @__vptrsan_store_generation(ptr %to, i64 [[G]])
define void @moves(ptr %to, ptr %from) "vptrsan.carries" {
  %pointer = load ptr, ptr %from, align 8
  store ptr %pointer, ptr %to, align 8
  ret void
}
