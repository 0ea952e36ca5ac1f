; Each marker gets the previous one's result, except in a function that calls setjmp.
; RUN: %opt -S -passes=vptrsan-share-stack-walks %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define void @chained(
; CHECK:         %first = call {{.*}}, i64 0)
; CHECK:         %second = call {{.*}}, i64 %first)
; CHECK:         [[EITHER:%.*]] = phi i64
; CHECK:         %third = call {{.*}}, i64 [[EITHER]])
define void @chained(ptr %object, i1 %flag) {
  %first = call i64 @__vptrsan_destroy_end(ptr %object, i64 8, i64 0)
  br i1 %flag, label %more, label %done
more:
  %second = call i64 @__vptrsan_destroy_end(ptr %object, i64 8, i64 0)
  br label %done
done:
  %third = call i64 @__vptrsan_destroy_end(ptr %object, i64 8, i64 0)
  ret void
}

; CHECK-LABEL: define void @returns_twice(
; CHECK:         %second = call {{.*}}, i64 0)
define void @returns_twice(ptr %object, ptr %buffer) {
  %first = call i64 @__vptrsan_destroy_end(ptr %object, i64 8, i64 0)
  call i32 @setjmp(ptr %buffer)
  %second = call i64 @__vptrsan_destroy_end(ptr %object, i64 8, i64 0)
  ret void
}

declare i32 @setjmp(ptr) returns_twice
declare i64 @__vptrsan_destroy_end(ptr, i64, i64)
