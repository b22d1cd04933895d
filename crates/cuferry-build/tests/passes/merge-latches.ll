declare i1 @test()
define i32 @skips() {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %count, %loop ], [ %next, %work ]
  %skips = call i1 @test()
  br i1 %skips, label %loop, label %work
work:
  %next = add i32 %count, 1
  %goes_on = call i1 @test()
  br i1 %goes_on, label %loop, label %done
done:
  ret i32 %next
}
; check: phi i32 [
; sameln: %loop ], [ %next, %work ]
; nextln: call void @llvm.sideeffect()
; nextln: br label %loop
; check: phi i32 [ 0, %entry ], [
; not: label %loop

; ----
declare i1 @test()
define void @simple() {
entry:
  br label %loop
loop:
  %goes_on = call i1 @test()
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
