; The runtime hears of each vptr that is stored, and of each way out of a destructor.
; RUN: %opt -S -passes=vptrsan-mark %s | FileCheck %s --check-prefixes=CHECK,MARKED --implicit-check-not='call void @__vptrsan'
; RUN: %opt -S -passes=vptrsan-mark,vptrsan-prune %s | FileCheck %s --implicit-check-not='call void @__vptrsan'
target triple = "x86_64-pc-linux-gnu"

@_ZTV4Task = constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @_ZN4TaskD2Ev, ptr @_ZN4TaskD0Ev] }
@table = constant { [4 x ptr] } zeroinitializer

; CHECK-LABEL: define void @_ZN4TaskC2Ev(
; CHECK:         store ptr {{.*}}@_ZTV4Task
; CHECK-NEXT:    call i64 @__vptrsan_construct(ptr %this, ptr {{.*}}@_ZTV4Task{{.*}}, ptr @__vptrsan_class.
define void @_ZN4TaskC2Ev(ptr dereferenceable(24) %this) {
  store ptr getelementptr inbounds ({ [4 x ptr] }, ptr @_ZTV4Task, i32 0, i32 0, i32 2), ptr %this
  ret void
}

; CHECK-LABEL: define void @_ZN4TaskD2Ev(
; CHECK:         store ptr {{.*}}@_ZTV4Task
; CHECK-NEXT:    call i64 @__vptrsan_destroy_begin(ptr %this,
; CHECK:         call i64 @__vptrsan_destroy_end(ptr %this, i64 24,
; CHECK-NEXT:    ret void
; CHECK:         call i64 @__vptrsan_destroy_end(ptr %this, i64 24,
; CHECK-NEXT:    resume
define void @_ZN4TaskD2Ev(ptr dereferenceable(24) %this) personality ptr @__gxx_personality_v0 {
  store ptr getelementptr inbounds ({ [4 x ptr] }, ptr @_ZTV4Task, i32 0, i32 0, i32 2), ptr %this
  invoke void @use(ptr %this) to label %done unwind label %thrown
done:
  ret void
thrown:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

; When a deleting destructor returns, the storage may already be another object's.
; CHECK-LABEL: define void @_ZN4TaskD0Ev(
define void @_ZN4TaskD0Ev(ptr dereferenceable(24) %this) {
  call void @_ZN4TaskD2Ev(ptr %this)
  call void @_ZdlPv(ptr %this)
  ret void
}

; CHECK-LABEL: define void @stores_no_vptr(
define void @stores_no_vptr(ptr %file) {
  store ptr getelementptr inbounds ({ [4 x ptr] }, ptr @table, i32 0, i32 0, i32 2), ptr %file
  ret void
}

; CHECK-LABEL: define void @shared_local(
; CHECK:         call i64 @__vptrsan_construct(ptr %task,
define void @shared_local() {
  %task = alloca [3 x ptr]
  store ptr getelementptr inbounds ({ [4 x ptr] }, ptr @_ZTV4Task, i32 0, i32 0, i32 2), ptr %task
  call void @use(ptr %task)
  ret void
}

; Pruning frees an object that nobody else sees to live in registers.
; CHECK-LABEL: define void @private_local(
; MARKED:        call i64 @__vptrsan_construct(ptr %task,
define void @private_local() {
  %task = alloca [3 x ptr]
  store ptr getelementptr inbounds ({ [4 x ptr] }, ptr @_ZTV4Task, i32 0, i32 0, i32 2), ptr %task
  ret void
}

declare void @use(ptr)
declare void @_ZdlPv(ptr)
declare i32 @__gxx_personality_v0(...)
