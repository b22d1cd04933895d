define ptx_kernel void @reads(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %got = load atomic i32, ptr %a syncscope("cell") monotonic, align 4
  store atomic i32 %got, ptr %a syncscope("cell") monotonic, align 4
  %next = add i32 %i, 1
  %goes_on = icmp ne i32 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
; check: load i32, ptr %a, align 4
; nextln: store i32 %got, ptr %a, align 4

; ----
; This loop waits for another thread.
define ptx_kernel void @reads(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %got = load atomic i32, ptr %a syncscope("cell") monotonic, align 4
  store atomic i32 %got, ptr %a syncscope("cell") monotonic, align 4
  %next = add i32 %i, 1
  %goes_on = icmp ne i32 %got, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}

; ----
; A caller may wait with this function.
define fastcc void @reads(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %got = load atomic i32, ptr %a syncscope("cell") monotonic, align 4
  store atomic i32 %got, ptr %a syncscope("cell") monotonic, align 4
  %next = add i32 %i, 1
  %goes_on = icmp ne i32 %next, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}

; ----
; The counter is tested only once the flag is set.
define ptx_kernel void @waits(ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %got = load atomic i32, ptr %a syncscope("cell") monotonic, align 4
  %is_set = icmp ne i32 %got, 0
  br i1 %is_set, label %test, label %latch
test:
  %is_over = icmp eq i32 %n, 0
  br i1 %is_over, label %done, label %latch
latch:
  br label %loop
done:
  ret void
}
