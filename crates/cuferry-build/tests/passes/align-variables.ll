@pairs = internal addrspace(3) global [24 x i8] undef, align 4
declare void @use(ptr)
define void @locals() {
  %array = alloca [20 x i8], align 1
  call void @use(ptr %array)
  ret void
}
; check: undef, align 8
; check: alloca [20 x i8], align 16

; ----
; The host knows where a global lies, and a small variable gains nothing.
@table = addrspace(1) global [32 x i8] zeroinitializer, align 4
declare void @use(ptr)
define void @locals() {
  %word = alloca [4 x i8], align 4
  call void @use(ptr %word)
  ret void
}
