declare i1 @__cuferry_is_heavy(ptr)
declare void @__cuferry_unroll()
define i1 @asks() {
  call void @__cuferry_unroll()
  %is_heavy = call i1 @__cuferry_is_heavy(ptr null)
  ret i1 %is_heavy
}
; check: @asks()
; nextln: ret i1 false

; ----
declare ptr @__cuferry_current_report()
define ptr @asks() {
  %report = call ptr @__cuferry_current_report()
  ret ptr %report
}
