define i64 @clamp(i32 %narrow, i64 %last) {
  %index = zext i32 %narrow to i64
  %clamped = call i64 @llvm.umin.i64(i64 %index, i64 %last)
  ret i64 %clamped
}
; check: lshr i64 %last, 32
; check: icmp ult i32
; not: call i64

; ----
; A negative number is a large index.
define i64 @clamp(i32 %narrow, i64 %last) {
  %index = sext i32 %narrow to i64
  %clamped = call i64 @llvm.umin.i64(i64 %index, i64 %last)
  ret i64 %clamped
}

; ----
define void @counts(ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 2, %entry ], [ %next, %loop ]
  %rest = urem i64 %i, 3
  store i64 %rest, ptr %out
  %next = add i64 %i, 2
  %goes_on = icmp ne i64 %next, 256
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}
; check: phi i32
; check: urem i32
; check: icmp ne i32

; ----
; The counter steps past its end.
define void @counts(ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 2, %entry ], [ %next, %loop ]
  %rest = urem i64 %i, 3
  store i64 %rest, ptr %out
  %next = add i64 %i, 2
  %goes_on = icmp ne i64 %next, 255
  br i1 %goes_on, label %loop, label %done
done:
  ret void
}

; ----
define float @below(i64 %any) {
entry:
  %is_small = icmp ult i64 %any, 1000
  br i1 %is_small, label %small, label %large
small:
  %float = uitofp i64 %any to float
  ret float %float
large:
  %other = uitofp i64 %any to float
  ret float %other
}
; check: uitofp i32
; check: uitofp i64 %any
