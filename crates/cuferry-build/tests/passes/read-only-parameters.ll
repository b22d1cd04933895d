declare void @__cuferry_never_written(ptr, i64, i64)
define ptx_kernel void @reads(ptr %input, i64 %len) {
  call void @__cuferry_never_written(ptr %input, i64 %len, i64 4)
  ret void
}
; check: @reads(ptr noalias nonnull readonly %input
; check: "cuferry-slice-0"="1 4"

; ----
; Nothing says that this memory stays as it is.
define ptx_kernel void @reads(ptr %input) { ret void }
