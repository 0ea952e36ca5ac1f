; Every function keeps its frame pointer. One that opts out has its accesses exempted. A free can be
; neither a tail call nor a builtin.
; RUN: %opt -S -passes=vptrsan-prepare %s | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK:      define void @checked(ptr %block) [[CHECKED:#[0-9]+]]
; CHECK-NEXT:   store i8 0, ptr %block, align 1{{$}}
; CHECK-NEXT:   {{^}}  call void @use(ptr %block){{$}}
; CHECK-NEXT:   notail call void @free(ptr %block) [[FREE:#[0-9]+]]
define void @checked(ptr %block) {
  store i8 0, ptr %block
  call void @use(ptr %block)
  call void @free(ptr %block)
  ret void
}

; CHECK:      define void @opted_out(ptr %block) [[UNCHECKED:#[0-9]+]]
; CHECK-NEXT:   store i8 0, ptr %block, align 1, !vptrsan.exempt
define void @opted_out(ptr %block) disable_sanitizer_instrumentation {
  store i8 0, ptr %block
  ret void
}

declare void @use(ptr)
declare void @free(ptr)

; CHECK-DAG: [[CHECKED]] = { sanitize_address "frame-pointer"="all" "vptrsan.checked" }
; CHECK-DAG: [[UNCHECKED]] = { disable_sanitizer_instrumentation "frame-pointer"="all" }
; CHECK-DAG: [[FREE]] = { nobuiltin nomerge }
