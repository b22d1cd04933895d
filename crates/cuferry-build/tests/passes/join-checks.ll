; One branch guards the load. The old ones are reached only to pick the panic.
declare void @panic(i64) noreturn
define i64 @pair(ptr %data, i64 %len, i64 %i, i64 %j) {
entry:
  br label %first
first:
  %i_is_good = icmp ult i64 %i, %len
  br i1 %i_is_good, label %second, label %bad_i
second:
  %a = load i64, ptr %data
  %j_is_good = icmp ult i64 %j, %len
  br i1 %j_is_good, label %done, label %bad_j
done:
  ret i64 %a
bad_i:
  call void @panic(i64 %i)
  unreachable
bad_j:
  call void @panic(i64 %j)
  unreachable
}
; check: icmp ult i64 %i, %len
; nextln: icmp ult i64 %j, %len
; check: label %first
; check: label %second, label %bad_i
; check: br i1 false
; sameln: label %bad_j
; check: load i64

; ----
; The store must happen before the second panic.
declare void @panic(i64) noreturn
define i64 @pair(ptr %data, i64 %len, i64 %i, i64 %j) {
entry:
  br label %first
first:
  %i_is_good = icmp ult i64 %i, %len
  br i1 %i_is_good, label %second, label %bad_i
second:
  %a = load i64, ptr %data
  store i64 0, ptr %data
  %j_is_good = icmp ult i64 %j, %len
  br i1 %j_is_good, label %done, label %bad_j
done:
  ret i64 %a
bad_i:
  call void @panic(i64 %i)
  unreachable
bad_j:
  call void @panic(i64 %j)
  unreachable
}

; ----
; The second test needs a value that only the first makes safe to load.
declare void @panic(i64) noreturn
define i64 @pair(ptr %data, i64 %len, i64 %i, i64 %j) {
entry:
  br label %first
first:
  %i_is_good = icmp ult i64 %i, %len
  br i1 %i_is_good, label %second, label %bad_i
second:
  %a = load i64, ptr %data
  %j_is_good = icmp ult i64 %a, %len
  br i1 %j_is_good, label %done, label %bad_j
done:
  ret i64 %a
bad_i:
  call void @panic(i64 %i)
  unreachable
bad_j:
  call void @panic(i64 %j)
  unreachable
}

; ----
; The second load comes early, if the slice has 8 bytes from the first.
declare void @panic(i32) noreturn
define ptx_kernel void @pair(ptr %columns, i64 %count, i32 %len) "cuferry-slice-0"="1 4" {
first:
  %a = load i32, ptr %columns
  %a_is_good = icmp ult i32 %a, %len
  br i1 %a_is_good, label %second, label %bad_a
second:
  %next = getelementptr i8, ptr %columns, i64 4
  %b = load i32, ptr %next
  %b_is_good = icmp ult i32 %b, %len
  br i1 %b_is_good, label %done, label %bad_b
done:
  ret void
bad_a:
  call void @panic(i32 %a)
  unreachable
bad_b:
  call void @panic(i32 %b)
  unreachable
}
; check: mul i64 %count, 4
; check: icmp uge i32
; sameln: , 8
; nextln: ld.global.nc.u32
; check: label %first

; ----
; The length of this memory is not known.
declare void @panic(i32) noreturn
define ptx_kernel void @pair(ptr %columns, i64 %count, i32 %len) {
first:
  %a = load i32, ptr %columns
  %a_is_good = icmp ult i32 %a, %len
  br i1 %a_is_good, label %second, label %bad_a
second:
  %next = getelementptr i8, ptr %columns, i64 4
  %b = load i32, ptr %next
  %b_is_good = icmp ult i32 %b, %len
  br i1 %b_is_good, label %done, label %bad_b
done:
  ret void
bad_a:
  call void @panic(i32 %a)
  unreachable
bad_b:
  call void @panic(i32 %b)
  unreachable
}
