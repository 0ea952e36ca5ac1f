; A hook is exported, and a weak stub calls the runtime's function. Other functions stay as they are.
; RUN: %opt -S -passes=vptrsan-connect-interface %s | FileCheck %s --implicit-check-not=' call '
target triple = "x86_64-pc-linux-gnu"

; CHECK: @llvm.used = {{.*}} [ptr @__asan_default_options]
; CHECK: define {{(dso_local )?}}ptr @__asan_default_options(
define hidden ptr @__asan_default_options() {
  ret ptr null
}

; CHECK-LABEL: define weak void @__lsan_ignore_object(
; CHECK:         [[REAL:%.*]] = call ptr @__vptrsan_find_interface(
; CHECK:         musttail call void [[REAL]](ptr %object)
define weak void @__lsan_ignore_object(ptr %object) {
  ret void
}

; CHECK-LABEL: define weak void @__sanitizer_cov_trace_pc(
define weak void @__sanitizer_cov_trace_pc() {
  ret void
}

; CHECK-LABEL: define hidden void @ordinary(
define hidden void @ordinary() {
  ret void
}
