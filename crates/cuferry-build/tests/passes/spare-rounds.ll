define i32 @sum(ptr %data, i64 %n) {
entry:
  br label %loop
loop:
  %epil.iter = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %data, i64 %epil.iter
  %value = load i32, ptr %element
  %next = add i64 %epil.iter, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret i32 %value
}
; check: "llvm.loop.unroll.count", i32 4

; ----
; These are no spare rounds.
define i32 @sum(ptr %data, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %data, i64 %i
  %value = load i32, ptr %element
  %next = add i64 %i, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret i32 %value
}
