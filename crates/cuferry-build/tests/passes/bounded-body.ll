; The second body is for the launches in which `len - 5 * side` is not negative.
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
define ptx_kernel void @grid(ptr %data, i64 %len, i64 %side) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %x = zext i32 %block to i64
  %is_inside = icmp ult i64 %x, %side
  br i1 %is_inside, label %before, label %done
before:
  br label %loop
loop:
  %y = phi i64 [ 0, %before ], [ %next, %latch ]
  %row = mul i64 %y, %side
  %column = add i64 %x, 0
  %index = add i64 %row, %column
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  %next = add i64 %y, 1
  %goes_on = icmp ne i64 %next, 5
  br i1 %goes_on, label %loop, label %done
fail:
  unreachable
done:
  ret void
}
; check: mul i64 1, %len
; check: mul i64 -5, %side
; check: icmp sge
; check: picks the body
; check: br i1 true
; check: br i1 %in_bounds, label %latch, label %fail

; ----
; This index can be `5 * side`.
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
define ptx_kernel void @grid(ptr %data, i64 %len, i64 %side) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %x = zext i32 %block to i64
  %is_inside = icmp ult i64 %x, %side
  br i1 %is_inside, label %before, label %done
before:
  br label %loop
loop:
  %y = phi i64 [ 0, %before ], [ %next, %latch ]
  %row = mul i64 %y, %side
  %column = add i64 %x, 1
  %index = add i64 %row, %column
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  %next = add i64 %y, 1
  %goes_on = icmp ne i64 %next, 5
  br i1 %goes_on, label %loop, label %done
fail:
  unreachable
done:
  ret void
}

; ----
; So can this one.
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
define ptx_kernel void @grid(ptr %data, i64 %len, i64 %side) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %x = zext i32 %block to i64
  %is_inside = icmp ule i64 %x, %side
  br i1 %is_inside, label %before, label %done
before:
  br label %loop
loop:
  %y = phi i64 [ 0, %before ], [ %next, %latch ]
  %row = mul i64 %y, %side
  %column = add i64 %x, 0
  %index = add i64 %row, %column
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  %next = add i64 %y, 1
  %goes_on = icmp ne i64 %next, 5
  br i1 %goes_on, label %loop, label %done
fail:
  unreachable
done:
  ret void
}

; ----
; This one can wrap below zero.
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
define ptx_kernel void @grid(ptr %data, i64 %len, i64 %side) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %x = zext i32 %block to i64
  %is_inside = icmp ult i64 %x, %side
  br i1 %is_inside, label %before, label %done
before:
  br label %loop
loop:
  %y = phi i64 [ 0, %before ], [ %next, %latch ]
  %row = mul i64 %y, %side
  %column = add i64 %x, -1
  %index = add i64 %row, %column
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  %next = add i64 %y, 1
  %goes_on = icmp ne i64 %next, 5
  br i1 %goes_on, label %loop, label %done
fail:
  unreachable
done:
  ret void
}

; ----
; This one comes from memory.
declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
define ptx_kernel void @grid(ptr %data, i64 %len, i64 %side) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %x = zext i32 %block to i64
  %is_inside = icmp ult i64 %x, %side
  br i1 %is_inside, label %before, label %done
before:
  br label %loop
loop:
  %y = phi i64 [ 0, %before ], [ %next, %latch ]
  %row = mul i64 %y, %side
  %column = load i64, ptr %data
  %index = add i64 %row, %column
  %in_bounds = icmp ult i64 %index, %len
  br i1 %in_bounds, label %latch, label %fail
latch:
  %address = getelementptr i8, ptr %data, i64 %index
  store i8 7, ptr %address
  %next = add i64 %y, 1
  %goes_on = icmp ne i64 %next, 5
  br i1 %goes_on, label %loop, label %done
fail:
  unreachable
done:
  ret void
}
