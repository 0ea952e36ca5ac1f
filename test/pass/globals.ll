; A global gets a redzone unless something else depends on its size or its neighbours.
; RUN: %instrument | FileCheck %s --check-prefixes=CHECK,FULL
; RUN: %instrument -vptrsan-mode=objects | FileCheck %s --check-prefixes=CHECK,OBJECTS
target triple = "x86_64-pc-linux-gnu"

$inline = comdat any

; FULL:    @plain = global <{ i32, [{{[0-9]+}} x i8] }> <{ i32 1,
; OBJECTS: @plain = global i32 1
@plain = global i32 1

; Programs walk a named section as an array.
; CHECK: @registered = global i32 2, section "registry"{{$}}
@registered = global i32 2, section "registry"
; CHECK: @by_pragma = global i32 3 #
@by_pragma = global i32 3 "data-section"="registry"

; The linker may keep another file's copy, so these keep their alignment.
; FULL: @weak = weak global <{ i32, {{.*}}, align 4{{$}}
@weak = weak global i32 4
; FULL: @inline = linkonce_odr global <{ i32, {{.*}}, comdat, align 4{{$}}
@inline = linkonce_odr global i32 5, comdat

; CHECK: @per_thread = thread_local global i32 6{{$}}
@per_thread = thread_local global i32 6
; CHECK: @opted_out = global i32 7, no_sanitize_address{{$}}
@opted_out = global i32 7, no_sanitize_address

; FULL-COUNT-4: @__vptrsan_entry{{.*}} = {{.*}} section "vptrsan_globals"
; CHECK-NOT:    @__vptrsan_entry{{.*}} section "vptrsan_globals"
