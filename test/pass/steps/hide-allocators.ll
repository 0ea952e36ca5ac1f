; In full mode, allocators lose the attributes that would let the optimiser remove an error.
; RUN: %opt -S -passes=vptrsan-hide-allocators %s | FileCheck %s
; RUN: %opt -S -passes=vptrsan-hide-allocators -vptrsan-mode=objects %s | FileCheck %s --check-prefix=OBJECTS
target triple = "x86_64-pc-linux-gnu"

; CHECK:   %block = call ptr @malloc(
; OBJECTS: %block = call noalias ptr @malloc(
; CHECK:   %other = call noalias ptr @no_allocator(
define void @allocates() {
  %block = call noalias ptr @malloc(i64 8)
  %other = call noalias ptr @no_allocator()
  ret void
}

; CHECK: declare ptr @malloc(
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized")
; CHECK: declare ptr @_Znwm(
declare noalias ptr @_Znwm(i64)
; CHECK:   declare void @free(ptr){{$}}
; OBJECTS: declare void @free(ptr) #
declare void @free(ptr) allockind("free")
; CHECK: declare noalias ptr @no_allocator(
declare noalias ptr @no_allocator()
