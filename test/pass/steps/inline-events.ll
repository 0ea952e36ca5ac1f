; A chosen event becomes inline code, with a cold call. Only an object that is no local needs a walk.
; RUN: %opt -S -passes=vptrsan-inline-events %s | FileCheck %s --implicit-check-not='call i64 @__vptrsan'
target triple = "x86_64-pc-linux-gnu"

@vtable = external constant ptr

; CHECK-LABEL: define void @local(
; CHECK-NOT:     __vptrsan_hash_callers
; CHECK:         store i8 64,
; CHECK:         ret void
; CHECK:         call preserve_mostcc void @__vptrsan_record_event(ptr %object, {{.*}}, i32 0)
define void @local() {
  %object = alloca [16 x i8]
  call i64 @__vptrsan_construct(ptr %object, ptr @vtable, ptr null, i64 0) "vptrsan.inline"="l"
  ret void
}

; CHECK-LABEL: define void @destructor(
; CHECK:         call preserve_mostcc i64 @__vptrsan_hash_callers()
; CHECK:         store i8 0,
; CHECK-NEXT:    store volatile ptr @__vptrsan_tombstone, ptr %object
; CHECK:         notail call preserve_mostcc void @__vptrsan_record_event(ptr %object, i64 24, {{.*}}, i32 3)
define void @destructor(ptr %object) {
  call i64 @__vptrsan_destroy_end(ptr %object, i64 24, i64 0) "vptrsan.inline"="o"
  ret void
}

declare i64 @__vptrsan_construct(ptr, ptr, ptr, i64)
declare i64 @__vptrsan_destroy_end(ptr, i64, i64)
