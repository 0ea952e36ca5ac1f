; After the optimiser, sanitize_address goes, and a library call that takes a pointer must stay a call.
; RUN: %opt -S -passes=vptrsan-finish %s | FileCheck %s --implicit-check-not=sanitize_address
target triple = "x86_64-pc-linux-gnu"

; The short memcmp is left alone, because its reads get inline checks.
; CHECK-LABEL: define void @checked(
; CHECK-NEXT:    call i64 @strlen(ptr %text) [[STAYS:#[0-9]+]]
; CHECK-NEXT:    call i32 @abs(i32 1){{$}}
; CHECK-NEXT:    call i32 @memcmp(ptr %text, ptr %other, i64 4){{$}}
define void @checked(ptr %text, ptr %other) sanitize_address "vptrsan.checked" {
  call i64 @strlen(ptr %text)
  call i32 @abs(i32 1)
  call i32 @memcmp(ptr %text, ptr %other, i64 4)
  ret void
}

; CHECK-LABEL: define void @opted_out(
; CHECK-NEXT:    call i64 @strlen(ptr %text){{$}}
define void @opted_out(ptr %text) {
  call i64 @strlen(ptr %text)
  ret void
}

declare i64 @strlen(ptr)
declare i32 @abs(i32)
declare i32 @memcmp(ptr, ptr, i64)

; CHECK: [[STAYS]] = { nobuiltin }
