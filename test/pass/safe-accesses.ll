; What cannot be wrong, or has opted out, costs nothing: no test, no call and no guarded frame.
; RUN: %instrument | llvm-extract -S --rfunc='^[a-z]' | FileCheck %s --implicit-check-not=@__vptrsan --implicit-check-not='br i1' --implicit-check-not=inttoptr
target triple = "x86_64-pc-linux-gnu"

@count = global i32 0
@primes = constant [2 x i32] [i32 2, i32 3]

; CHECK-LABEL: define i32 @locals_in_bounds(
; CHECK:         %pair = alloca [2 x i32]
define i32 @locals_in_bounds() {
  %pair = alloca [2 x i32]
  call void @llvm.memset.p0.i64(ptr %pair, i8 0, i64 8, i1 false)
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 1, ptr %second
  %value = load i32, ptr %pair
  ret i32 %value
}

; CHECK-LABEL: define void @globals_in_bounds(
define void @globals_in_bounds() {
  %value = load i32, ptr getelementptr (i32, ptr @primes, i64 1)
  store i32 %value, ptr @count
  ret void
}

; CHECK-LABEL: define i64 @argument_by_value(
define i64 @argument_by_value(ptr byval([4 x i64]) %argument) {
  %last = getelementptr i64, ptr %argument, i64 3
  %value = load i64, ptr %last
  ret i64 %value
}

; An address relative to a segment has no shadow.
; CHECK-LABEL: define i64 @other_address_space(
define i64 @other_address_space(ptr addrspace(257) %pointer) {
  %value = load i64, ptr addrspace(257) %pointer
  ret i64 %value
}

; CHECK-LABEL: define i32 @opted_out(
define i32 @opted_out(ptr %pointer) disable_sanitizer_instrumentation {
  %value = load i32, ptr %pointer
  ret i32 %value
}

@table = constant [256 x i32] zeroinitializer

; CHECK-LABEL: define i32 @indexed_by_a_byte(
define i32 @indexed_by_a_byte(i8 %byte) {
  %index = zext i8 %byte to i64
  %entry = getelementptr [256 x i32], ptr @table, i64 0, i64 %index
  %value = load i32, ptr %entry
  ret i32 %value
}
