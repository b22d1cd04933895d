define void @_RNvMs_NtNtCs0_4core3num6bignum9mul_small() { ret void }
; check: noinline
; nextln: define void

; ----
define void @_RNvNtCs0_7kernels6bignum9mul_small() { ret void }
define void @_RNvNtNtCs0_4core3num7flt2dec6decode() alwaysinline { ret void }
