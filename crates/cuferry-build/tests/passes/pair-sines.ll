declare i1 @__cuferry_has_partner(double, i32)
define i1 @both(double %x) {
  %sin = call i1 @__cuferry_has_partner(double %x, i32 0)
  %cos = call i1 @__cuferry_has_partner(double %x, i32 1)
  %both = and i1 %sin, %cos
  ret i1 %both
}
; check: and i1 true, true

; ----
; Two sines of one angle, and the cosine of another.
declare i1 @__cuferry_has_partner(double, i32)
define i1 @apart(double %x, double %y) {
  %sin = call i1 @__cuferry_has_partner(double %x, i32 0)
  %again = call i1 @__cuferry_has_partner(double %x, i32 0)
  %cos = call i1 @__cuferry_has_partner(double %y, i32 1)
  %both = and i1 %sin, %cos
  ret i1 %both
}
