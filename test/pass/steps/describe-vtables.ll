; Each vtable of a group that the file defines gets an entry, with its size and its destructor's
; offset. Any step before the optimiser attaches the class records that this step needs.
; RUN: %opt -S -passes=vptrsan-prepare,vptrsan-describe-vtables %s \
; RUN:   | FileCheck %s --implicit-check-not='@__vptrsan_entry{{.*}} = '
target triple = "x86_64-pc-linux-gnu"

; CHECK: @__vptrsan_entry{{.*}} = {{.*}}@__vptrsan_class.{{.*}} i32 32, i32 24 }, section "vptrsan_vtables"
; CHECK: @__vptrsan_entry{{.*}} = {{.*}}@__vptrsan_class.{{.*}} i32 24, i32 -1 }, section "vptrsan_vtables"
@_ZTV4Task = constant { [4 x ptr], [3 x ptr] } {
  [4 x ptr] [ptr null, ptr null, ptr @_ZN4Task3runEv, ptr @_ZN4TaskD1Ev],
  [3 x ptr] [ptr null, ptr null, ptr @_ZN4Task3runEv]
}
@_ZTV9Elsewhere = external constant { [3 x ptr] }
@not_a_vtable = constant { [3 x ptr] } { [3 x ptr] [ptr null, ptr null, ptr @_ZN4Task3runEv] }

declare void @_ZN4Task3runEv(ptr)
declare void @_ZN4TaskD1Ev(ptr)
