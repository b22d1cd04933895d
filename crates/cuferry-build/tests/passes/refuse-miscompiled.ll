define void @helper() {
  call void asm sideeffect "// rust-cuda miscompiles this; do that", ""()
  ret void
}
define ptx_kernel void @kernel() {
  call void @helper()
  ret void
}
; check: kernel `kernel`, in `helper`: it gets wrong this
; nextln: help: do that

; ----
; No kernel calls it.
define void @helper() {
  call void asm sideeffect "// rust-cuda miscompiles this; do that", ""()
  ret void
}
define ptx_kernel void @kernel() {
  ret void
}
