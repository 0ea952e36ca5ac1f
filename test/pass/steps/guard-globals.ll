; Variables and string literals get a redzone and an entry. The compiler's own tables get neither.
; RUN: %opt -S -passes=vptrsan-guard-globals %s | FileCheck %s --implicit-check-not='@__vptrsan_entry{{.*}} = '
target triple = "x86_64-pc-linux-gnu"

; CHECK: @count = global <{ i32, [28 x i8] }> <{ i32 1, {{.*}}, align 32
@count = global i32 1
; CHECK: @.str = private constant <{ [3 x i8], [29 x i8] }>
@.str = private unnamed_addr constant [3 x i8] c"hi\00"
; CHECK: @switch.table = private constant [2 x i32] [
@switch.table = private constant [2 x i32] [i32 1, i32 2]
; CHECK: @_ZTS4Task = constant [6 x i8] c
@_ZTS4Task = constant [6 x i8] c"4Task\00"

; The first variable of each kind of section also gets a redzone before it, whose entry has size 0.
; CHECK: c"global variable 'count', defined in
; CHECK: @__vptrsan_entry{{.*}} = {{.*}} i64 0, i32 32, i32 0 }, section "vptrsan_globals"
; CHECK: @__vptrsan_entry{{.*}} = {{.*}} i64 4, i32 28, i32 0 }, section "vptrsan_globals"
; CHECK: c"string literal in
; CHECK: @__vptrsan_entry{{.*}} = {{.*}} i64 0, i32 32, i32 0 }, section "vptrsan_globals"
; CHECK: @__vptrsan_entry{{.*}} = {{.*}} i64 3, i32 29, i32 0 }, section "vptrsan_globals"
