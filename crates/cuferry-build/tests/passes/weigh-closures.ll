declare void @__cuferry_visits_elements(ptr)
declare i1 @__cuferry_takes_single_elements()
declare void @work()
define void @visit(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @work()
  %next = add i32 %i, 1
  %goes_on = icmp ne i32 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
define ptx_kernel void @kernel(ptr %answer) {
  %is_single = call i1 @__cuferry_takes_single_elements()
  store i1 %is_single, ptr %answer
  call void @__cuferry_visits_elements(ptr @visit)
  ret void
}
; check: @__cuferry_single_elements_in_kernel
; check: store i1 true

; ----
declare void @__cuferry_visits_elements(ptr)
declare i1 @__cuferry_takes_single_elements()
declare void @work()
define void @visit(i32 %n) {
  call void @work() ; 200 times
  ret void
}
define ptx_kernel void @kernel(ptr %answer) {
  %is_single = call i1 @__cuferry_takes_single_elements()
  store i1 %is_single, ptr %answer
  call void @__cuferry_visits_elements(ptr @visit)
  ret void
}
; check: store i1 true

; ----
; A short closure is light.
declare void @__cuferry_visits_elements(ptr)
declare i1 @__cuferry_takes_single_elements()
declare void @work()
define void @visit(i32 %n) {
  call void @work() ; 20 times
  ret void
}
define ptx_kernel void @kernel(ptr %answer) {
  %is_single = call i1 @__cuferry_takes_single_elements()
  store i1 %is_single, ptr %answer
  call void @__cuferry_visits_elements(ptr @visit)
  ret void
}

; ----
; A loop on a cold path leaves it light.
declare void @__cuferry_visits_elements(ptr)
declare i1 @__cuferry_takes_single_elements()
declare i1 @goes_on()
define void @visit(i1 %is_usual) {
entry:
  br i1 %is_usual, label %done, label %loop, !prof !0
loop:
  %goes_on = call i1 @goes_on()
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
define ptx_kernel void @kernel(ptr %answer) {
  %is_single = call i1 @__cuferry_takes_single_elements()
  store i1 %is_single, ptr %answer
  call void @__cuferry_visits_elements(ptr @visit)
  ret void
}
!0 = !{!"branch_weights", i32 2000, i32 1}
; check: store i1 %is_single
