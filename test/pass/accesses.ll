; An access that may be wrong gets an inline test with a cold slow path. Objects mode has none.
; RUN: %instrument | FileCheck %s
; RUN: %instrument -vptrsan-mode=objects | llvm-extract -S --rfunc='^[a-z]' | FileCheck %s --check-prefix=OBJECTS --implicit-check-not=@__vptrsan --implicit-check-not='br i1'
; OBJECTS-COUNT-7: {{^}}define
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: define i32 @load(
; CHECK-NOT:     call
; CHECK:         br i1 {{.*}}, !prof
; CHECK:         call {{.*}} @__vptrsan_load{{.*}}(ptr %pointer
define i32 @load(ptr %pointer) {
  %value = load i32, ptr %pointer
  ret i32 %value
}

; CHECK-LABEL: define void @store(
; CHECK-NOT:     call
; CHECK:         br i1 {{.*}}, !prof
; CHECK:         call {{.*}} @__vptrsan_store{{.*}}(ptr %pointer
define void @store(ptr %pointer) {
  store i64 0, ptr %pointer
  ret void
}

; CHECK-LABEL: define void @atomics(
; CHECK-DAG:     call {{.*}} @__vptrsan_store{{.*}}(ptr %counter
; CHECK-DAG:     call {{.*}} @__vptrsan_store{{.*}}(ptr %lock
define void @atomics(ptr %counter, ptr %lock) {
  %old = atomicrmw add ptr %counter, i32 1 seq_cst
  %outcome = cmpxchg ptr %lock, i64 0, i64 1 seq_cst seq_cst
  ret void
}

; CHECK-LABEL: define void @ranges(
; CHECK:         call {{.*}} @__vptrsan_memcpy(ptr %to, ptr %from, i64 %size)
; CHECK:         call {{.*}} @__vptrsan_memset(ptr %to, i32 0, i64 %size)
define void @ranges(ptr %to, ptr %from, i64 %size) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 %size, i1 false)
  ret void
}

; CHECK-LABEL: define void @freed_between_loads(
; CHECK-COUNT-2: call {{.*}} @__vptrsan_load{{.*}}(ptr %pointer
define void @freed_between_loads(ptr %pointer) {
  %before = load i32, ptr %pointer
  call void @free(ptr %pointer)
  %after = load i32, ptr %pointer
  ret void
}

; CHECK-LABEL: define i8 @indexed_local(
; CHECK:         call {{.*}} @__vptrsan_load
define i8 @indexed_local(i64 %index) {
  %buffer = alloca [16 x i8]
  %element = getelementptr i8, ptr %buffer, i64 %index
  %value = load i8, ptr %element
  ret i8 %value
}

; CHECK-LABEL: define i32 @past_a_constant(
; CHECK:         call {{.*}} @__vptrsan_load
@primes = constant [2 x i32] [i32 2, i32 3]
define i32 @past_a_constant() {
  %value = load i32, ptr getelementptr (i32, ptr @primes, i64 2)
  ret i32 %value
}

declare void @free(ptr)

; As many elements are stored as there are lanes that are on.
; CHECK-LABEL: define void @packed_lanes(
; CHECK:         [[COUNT:%.*]] = call i2 @llvm.ctpop.i2(
; CHECK:         icmp ugt i2 [[COUNT]], 0
; CHECK:         icmp ugt i2 [[COUNT]], 1
; CHECK-COUNT-2: call {{.*}} @__vptrsan_store4(
; CHECK:         call void @llvm.masked.compressstore
define void @packed_lanes(ptr %to, <2 x i32> %values, <2 x i1> %mask) {
  call void @llvm.masked.compressstore.v2i32(<2 x i32> %values, ptr %to, <2 x i1> %mask)
  ret void
}
