declare float @__cuferry_half_f16_to_f32_fallback(i16)
declare float @_ZN4half8binary164arch19f16_to_f32_fallbackE(i16)
declare float @__cuferry_libm_sqrtf(float)
declare float @_ZN4libm4math4sqrt5sqrtfE(float)
define float @user(i16 %bits) {
  %value = call float @_ZN4half8binary164arch19f16_to_f32_fallbackE(i16 %bits)
  %root = call float @_ZN4libm4math4sqrt5sqrtfE(float %value)
  ret float %root
}
; check: call float @__cuferry_half_f16_to_f32_fallback(i16 %bits)
; nextln: call float @__cuferry_libm_sqrtf(float %value)

; ----
; One has no stand-in, one takes another type, and one is not from `libm`.
declare float @__cuferry_libm_sqrtf(float)
declare float @_ZN4libm4math2j03j0fE(float)
declare double @_ZN4libm4math5other5sqrtfE(double)
declare float @_ZN7my_libm4math5sqrtfE(float)
define void @user() {
  call float @_ZN4libm4math2j03j0fE(float 1.0)
  call double @_ZN4libm4math5other5sqrtfE(double 1.0)
  call float @_ZN7my_libm4math5sqrtfE(float 1.0)
  ret void
}
