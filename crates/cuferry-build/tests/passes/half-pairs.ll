define void @halves(ptr %data, half %c) {
  %both = load <2 x half>, ptr %data
  %low = extractelement <2 x half> %both, i32 0
  %first = fmul half %low, %c
  store half %first, ptr %data
  %high = extractelement <2 x half> %both, i32 1
  %second = fmul half %c, %high
  store half %second, ptr %data
  ret void
}
; check: fmul <2 x half>
; not: fmul half

; ----
; The halves get different operations.
define void @halves(ptr %data, half %c) {
  %both = load <2 x half>, ptr %data
  %low = extractelement <2 x half> %both, i32 0
  %first = fmul half %low, %c
  store half %first, ptr %data
  %high = extractelement <2 x half> %both, i32 1
  %second = fadd half %high, %c
  store half %second, ptr %data
  ret void
}
