; A file in full mode lists the functions that it defines, and the C++ functions that it calls.
; RUN: %opt -S -passes=vptrsan-list-symbols %s | FileCheck %s
; RUN: %opt -S -passes=vptrsan-list-symbols -vptrsan-mode=objects %s | not grep vptrsan_symbols
target triple = "x86_64-pc-linux-gnu"

; After the leading 0 come the hash of "f", and the hash of "_Z1gv" plus 2 for CALLED_SYSTEM.
; CHECK: [3 x i32] [i32 0, i32 710700, i32 1000423730], section "vptrsan_symbols"
define void @f() {
  call void @_Z1gv()
  call void @_Z6inlinev()
  call void @_ZSt9terminatev()
  call void @abort()
  ret void
}

define linkonce_odr void @_Z6inlinev() {
  ret void
}

declare void @_Z1gv()
declare void @_Z6unusedv()
declare void @_ZSt9terminatev()
declare void @abort()
