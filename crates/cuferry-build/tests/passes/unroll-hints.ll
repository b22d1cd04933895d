declare void @__cuferry_unroll()
define void @asks() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__cuferry_unroll()
  %next = add i32 %i, 1
  %goes_on = icmp ne i32 %next, 500
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
; check: label %done, !llvm.loop
; check: llvm.loop.unroll.full

; ----
; This one is in no loop.
declare void @__cuferry_unroll()
define void @asks() {
  call void @__cuferry_unroll()
  ret void
}
