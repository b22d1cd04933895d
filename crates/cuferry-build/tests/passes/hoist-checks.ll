; The copy has no check. The original follows it, for the rounds that are left.
declare void @panic(i64) noreturn
define void @fill(ptr %data, i64 %len, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = mul i64 %i, 3
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  %next = add i64 %i, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
fail:
  %bad = phi i64 [ %index, %loop ]
  call void @panic(i64 %bad)
  unreachable
done:
  ret void
}
; check: phi i32
; check: br i1 true
; check: store i8 7
; check: loop:
; check: 22nounroll
; check: br i1 %in_bounds, label %latch, label %fail

; ----
; An index from memory cannot be foreseen.
declare void @panic(i64) noreturn
define void @fill(ptr %data, i64 %len, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = load i64, ptr %data
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  %next = add i64 %i, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
fail:
  %bad = phi i64 [ %index, %loop ]
  call void @panic(i64 %bad)
  unreachable
done:
  ret void
}

; ----
; Neither can one that is not linear.
declare void @panic(i64) noreturn
define void @fill(ptr %data, i64 %len, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = mul i64 %i, %i
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  %next = add i64 %i, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
fail:
  %bad = phi i64 [ %index, %loop ]
  call void @panic(i64 %bad)
  unreachable
done:
  ret void
}

; ----
; A barrier must not be copied.
declare void @panic(i64) noreturn
define void @fill(ptr %data, i64 %len, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %index = mul i64 %i, 3
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  call void asm sideeffect "barrier.sync 0;", ""() convergent
  %next = add i64 %i, 1
  %goes_on = icmp ne i64 %next, %n
  br i1 %goes_on, label %loop, label %done
fail:
  %bad = phi i64 [ %index, %loop ]
  call void @panic(i64 %bad)
  unreachable
done:
  ret void
}
