define i8 @sum(ptr %data, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i8, ptr %data, i64 %i
  %value = load i8, ptr %element
  %next = add i64 %i, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret i8 %value
}
; check: "llvm.loop.unroll.count", i32 16

; ----
define i32 @sum(ptr %data, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %element = getelementptr i32, ptr %data, i64 %i
  %value = load i32, ptr %element
  %is_good = icmp ult i32 %value, 9
  br i1 %is_good, label %latch, label %fail
fail:
  unreachable
latch:
  %next = add i64 %i, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret i32 %value
}
; check: "llvm.loop.unroll.count", i32 4

; ----
; LLVM's own count suits this one.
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
