declare i1 @test()
define void @breaks() {
entry:
  br label %loop
loop:
  %has_more = call i1 @test()
  br i1 %has_more, label %body, label %done
body:
  %goes_on = call i1 @test()
  br i1 %goes_on, label %loop, label %done
fail:
  unreachable
done:
  ret void
}
; check: preds = %body
; nextln: br label %loop
; check: body:
; not: label %loop

; ----
; The first test is a bounds check.
declare i1 @test()
define void @breaks() {
entry:
  br label %loop
loop:
  %has_more = call i1 @test()
  br i1 %has_more, label %body, label %fail
body:
  %goes_on = call i1 @test()
  br i1 %goes_on, label %loop, label %done
fail:
  unreachable
done:
  ret void
}
