define i8 @all(i64 %n, float %x, ptr %flag) {
  %ones = call i64 @llvm.ctpop.i64(i64 %n)
  store atomic i64 %ones, ptr %flag release, align 8
  %pair = cmpxchg ptr %flag, i32 0, i32 1 acquire monotonic
  %rest = frem float %x, 3.0
  %byte = call i8 @llvm.fptoui.sat.i8.f32(float %rest)
  ret i8 %byte
}
; check: miscompiles counting the bits
; check: miscompiles an atomic
; check: miscompiles an atomic
; check: miscompiles `%` of floats
; check: miscompiles a cast from a float

; ----
; It gets these right.
define i16 @none(i32 %n, float %x, ptr %flag) {
  %ones = call i32 @llvm.ctpop.i32(i32 %n)
  store atomic i32 %ones, ptr %flag monotonic, align 4
  %short = call i16 @llvm.fptoui.sat.i16.f32(float %x)
  ret i16 %short
}
