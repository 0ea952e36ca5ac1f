; The events that will be recorded without a call get an attribute, which says how.
; RUN: %opt -S -passes=vptrsan-choose-inline-events %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

@vtable = external constant ptr

; CHECK-LABEL: define void @local(
; CHECK:         call i64 @__vptrsan_construct({{.*}}) [[LOCAL:#[0-9]+]]
; CHECK:         call i64 @__vptrsan_destroy_end({{.*}}) [[LOCAL]]
; CHECK:         call i64 @__vptrsan_destroy_end({{.*}}){{$}}
define void @local() personality ptr null {
  %object = alloca [16 x i8]
  call i64 @__vptrsan_construct(ptr %object, ptr @vtable, ptr null, i64 0)
  invoke void @use(ptr %object) to label %done unwind label %cleanup
done:
  call i64 @__vptrsan_destroy_end(ptr %object, i64 16, i64 0)
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call i64 @__vptrsan_destroy_end(ptr %object, i64 16, i64 0)
  resume { ptr, i32 } %exception
}

; CHECK-LABEL: define void @quiet(
; CHECK-NEXT:    call i64 @__vptrsan_destroy_begin({{.*}}) [[OTHER:#[0-9]+]]
; CHECK-NEXT:    call i64 @__vptrsan_destroy_end({{.*}}) [[QUIET:#[0-9]+]]
define void @quiet(ptr %object) {
  call i64 @__vptrsan_destroy_begin(ptr %object, ptr @vtable, ptr null, i64 0)
  call i64 @__vptrsan_destroy_end(ptr %object, i64 16, i64 0)
  ret void
}

; The call may give the storage away, so the end is left to the runtime.
; CHECK-LABEL: define void @runs_code(
; CHECK-NEXT:    call i64 @__vptrsan_destroy_begin({{.*}}) [[OTHER]]
; CHECK:         call i64 @__vptrsan_destroy_end({{.*}}){{$}}
define void @runs_code(ptr %object) {
  call i64 @__vptrsan_destroy_begin(ptr %object, ptr @vtable, ptr null, i64 0)
  call void @use(ptr %object)
  call i64 @__vptrsan_destroy_end(ptr %object, i64 16, i64 0)
  ret void
}

; CHECK-LABEL: define void @small_code(
; CHECK-NEXT:    call i64 @__vptrsan_construct({{.*}}){{$}}
define void @small_code(ptr %object) optsize {
  call i64 @__vptrsan_construct(ptr %object, ptr @vtable, ptr null, i64 0)
  ret void
}

; CHECK: attributes [[LOCAL]] = { "vptrsan.inline"="l" }
; CHECK: attributes [[OTHER]] = { "vptrsan.inline"="o" }
; CHECK: attributes [[QUIET]] = { "vptrsan.inline"="q" }
declare void @use(ptr)
declare i64 @__vptrsan_construct(ptr, ptr, ptr, i64)
declare i64 @__vptrsan_destroy_begin(ptr, ptr, ptr, i64)
declare i64 @__vptrsan_destroy_end(ptr, i64, i64)
