; C's tables of function pointers look much like vtables, and get no object check.
; RUN: %instrument | FileCheck %s --implicit-check-not=__vptrsan_check_object
target triple = "x86_64-pc-linux-gnu"

; file->ops->close(file)
; CHECK-LABEL: define void @struct_of_functions(
; CHECK:         call void %function(
define void @struct_of_functions(ptr %file) {
  %ops = load ptr, ptr %file
  %slot = getelementptr inbounds { ptr, ptr }, ptr %ops, i32 0, i32 1
  %function = load ptr, ptr %slot
  call void %function(ptr noundef %file)
  ret void
}

; file->handlers[1](file)
; CHECK-LABEL: define void @array_of_functions(
; CHECK:         call void %function(
define void @array_of_functions(ptr %file) {
  %handlers = load ptr, ptr %file
  %slot = getelementptr inbounds ptr, ptr %handlers, i64 1
  %function = load ptr, ptr %slot
  call void %function(ptr noundef %file)
  ret void
}

; file->handlers[1](other), where the parameter is a reference
; CHECK-LABEL: define void @another_argument(
; CHECK:         call void %function(
define void @another_argument(ptr %file, ptr %other) {
  %handlers = load ptr, ptr %file
  %slot = getelementptr inbounds ptr, ptr %handlers, i64 1
  %function = load ptr, ptr %slot
  call void %function(ptr nonnull dereferenceable(8) %other)
  ret void
}
