; The two sides may overlap, so all loads come first.
define void @moves(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr align 16 %to, ptr align 4 %from, i64 22, i1 false)
  ret void
}
; check: load i128
; sameln: align 4
; check: load i32
; check: load i16
; check: store i128
; sameln: align 16
; check: store i32
; check: store i16
; sameln: align 4
; not: call void

; ----
define void @fills(ptr %to) {
  call void @llvm.memset.p0.i64(ptr %to, i8 1, i64 4, i1 false)
  ret void
}
; check: store i32 16843009
; sameln: align 1

; ----
; One has no constant length, and the other is volatile.
define void @others(ptr %to, i64 %len) {
  call void @llvm.memset.p0.i64(ptr %to, i8 1, i64 %len, i1 false)
  call void @llvm.memset.p0.i64(ptr %to, i8 1, i64 4, i1 true)
  ret void
}
