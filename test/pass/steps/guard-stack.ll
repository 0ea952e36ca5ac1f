; A local whose address escapes moves into a frame with redzones. One that is safe stays where it is.
; RUN: %opt -S -passes=vptrsan-guard-stack %s | FileCheck %s --implicit-check-not='%buffer = alloca'
target triple = "x86_64-pc-linux-gnu"

; CHECK: @__vptrsan_frame = {{.*}} [i32 64, i32 1, i32 32, i32 16, i32 0], {{.*}} c"buffer\00\00"

; CHECK-LABEL: define void @escapes(
; CHECK:         [[BLOCK:%.*]] = alloca [64 x i8]
; CHECK:         %count = alloca i32
; CHECK:         @llvm.threadlocal.address.p0(ptr {{.*}}@__vptrsan_frame_history)
; The header is written inline, unless the thread has no history.
; CHECK:         store volatile ptr [[BLOCK]], ptr
; CHECK:         store volatile ptr @__vptrsan_frame, ptr
; CHECK:         [[MOVED:%.*]] = notail call {{.*}} @__vptrsan_enter_escaping_frame64(ptr @__vptrsan_frame, ptr [[BLOCK]])
; CHECK:         [[FRAME:%.*]] = phi ptr [ [[BLOCK]], %{{.*}} ], [ [[MOVED]], %{{.*}} ]
; CHECK:         [[BUFFER:%.*]] = getelementptr {{.*}} [[FRAME]], i64 32
; CHECK:         call void @use(ptr [[BUFFER]])
; At the return, all eight shadow bytes become 0x94.
; CHECK:         store i64 -7740398493674204012,
; CHECK-NEXT:    ret void
define void @escapes() "vptrsan.checked" {
  %buffer = alloca [16 x i8]
  %count = alloca i32
  store i32 0, ptr %count
  call void @use(ptr %buffer)
  ret void
}

; Unoptimised code always calls the runtime.
; CHECK-LABEL: define void @unoptimised(
; CHECK-NOT:     br
; CHECK:         call {{.*}} @__vptrsan_enter_escaping_frame64(
; CHECK-NOT:     br
; CHECK:         ret void
define void @unoptimised() noinline optnone "vptrsan.checked" {
  %buffer = alloca [16 x i8]
  call void @use(ptr %buffer)
  ret void
}

; CHECK-LABEL: define void @dynamic(
; CHECK:         call void @__vptrsan_enter_alloca({{.*}}, ptr [[VARIABLE:%[0-9]+]],
; CHECK:         call void @use(ptr [[VARIABLE]])
; CHECK:         call void @__vptrsan_leave_allocas(
; CHECK-NEXT:    ret void
define void @dynamic(i64 %size) "vptrsan.checked" {
  %buffer = alloca i8, i64 %size
  call void @use(ptr %buffer)
  ret void
}

declare void @use(ptr)
