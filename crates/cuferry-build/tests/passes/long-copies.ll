define void @__cuferry_bytes_copy(ptr, ptr, i64, i64) { ret void }
define void @__cuferry_bytes_fill(ptr, i8, i64, i64) { ret void }
define void @long(ptr %to, ptr %from, i64 %len) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 4 %from, i64 %len, i1 false)
  call void @llvm.memset.p0.i64(ptr align 2 %to, i8 7, i64 300, i1 false)
  ret void
}
; check: call void @__cuferry_bytes_copy(ptr %to, ptr %from, i64 %len, i64 4)
; nextln: call void @__cuferry_bytes_fill(ptr %to, i8 7, i64 300, i64 2)

; ----
; One is short, and the other may yet go to registers.
define void @__cuferry_bytes_copy(ptr, ptr, i64, i64) { ret void }
define void @__cuferry_bytes_fill(ptr, i8, i64, i64) { ret void }
define void @short(ptr %to, ptr %from) {
  %array = alloca [400 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 256, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %array, i64 400, i1 false)
  ret void
}
