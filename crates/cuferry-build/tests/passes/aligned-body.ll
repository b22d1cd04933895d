declare i64 @rank()
define ptx_kernel void @pairs(ptr %data, i64 %width, ptr %out) {
  %rank = call i64 @rank()
  %index = shl i64 %rank, 1
  %first = getelementptr i32, ptr %data, i64 %index
  %a = load i32, ptr %first, align 4
  %second = getelementptr i8, ptr %first, i64 4
  %b = load i32, ptr %second, align 4
  %sum = add i32 %a, %b
  store i32 %sum, ptr %out, align 4
  ret void
}
; check: ptrtoint ptr %data
; check: , 15
; check: picks the body
; check: load i32
; sameln: align 8
; check: load i32
; sameln: align 4
; check: %a = load i32, ptr %first, align 4

; ----
; Each row is aligned if the width is even.
declare i64 @rank()
define ptx_kernel void @pairs(ptr %data, i64 %width, ptr %out) {
  %rank = call i64 @rank()
  %index = mul i64 %rank, %width
  %first = getelementptr i32, ptr %data, i64 %index
  %a = load i32, ptr %first, align 4
  %second = getelementptr i8, ptr %first, i64 4
  %b = load i32, ptr %second, align 4
  %sum = add i32 %a, %b
  store i32 %sum, ptr %out, align 4
  ret void
}
; check: trunc i64 %width
; nextln: , 1
; check: load i32
; sameln: align 8

; ----
; Every second thread's pair is not aligned.
declare i64 @rank()
define ptx_kernel void @pairs(ptr %data, i64 %width, ptr %out) {
  %rank = call i64 @rank()
  %index = mul i64 %rank, 3
  %first = getelementptr i32, ptr %data, i64 %index
  %a = load i32, ptr %first, align 4
  %second = getelementptr i8, ptr %first, i64 4
  %b = load i32, ptr %second, align 4
  %sum = add i32 %a, %b
  store i32 %sum, ptr %out, align 4
  ret void
}
