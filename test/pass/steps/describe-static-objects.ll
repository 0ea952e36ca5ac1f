; A vptr in writable static data gets an entry. One in constant, thread-local or weak data does not.
; RUN: %opt -S -passes=vptrsan-describe-static-objects %s | FileCheck %s --implicit-check-not='@__vptrsan_entry{{.*}} = '
target triple = "x86_64-pc-linux-gnu"

@_ZTV4Task = external constant [3 x ptr]

; CHECK: @__vptrsan_entry = {{.*}}ptr @holder, i64 8){{.*}} section "vptrsan_static_objects"
@holder = internal global { i64, ptr } { i64 1, ptr getelementptr (i8, ptr @_ZTV4Task, i64 16) }
@fixed = constant ptr getelementptr (i8, ptr @_ZTV4Task, i64 16)
@per_thread = thread_local global ptr getelementptr (i8, ptr @_ZTV4Task, i64 16)
@replaceable = weak global ptr getelementptr (i8, ptr @_ZTV4Task, i64 16)
@no_vptr = global ptr @holder
