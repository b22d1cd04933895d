; A closure that reads what it has captured, and changes its element in a helper.
declare void @__cuferry_visits_elements(ptr)
define void @helper(ptr %to, i32 %value) {
  store i32 %value, ptr %to
  ret void
}
define void @visit(ptr %closure, i64 %index, ptr %element) {
  %step = load i32, ptr %closure
  call void @helper(ptr %element, i32 %step)
  ret void
}
define ptx_kernel void @kernel() {
  call void @__cuferry_visits_elements(ptr @visit)
  ret void
}
; check: @__cuferry_independent_elements_in_kernel

; ----
; A closure that changes a variable which it has borrowed.
declare void @__cuferry_visits_elements(ptr)
define void @helper(ptr %borrow) {
  %count = load ptr, ptr %borrow
  store i32 1, ptr %count
  ret void
}
define void @visit(ptr %closure, i64 %index, ptr %element) {
  call void @helper(ptr %closure)
  ret void
}
define ptx_kernel void @kernel() {
  call void @__cuferry_visits_elements(ptr @visit)
  ret void
}

; ----
; The same, through a copy of the borrow.
declare void @__cuferry_visits_elements(ptr)
define void @visit(ptr %closure, i64 %index, ptr %element) {
  %copy = alloca ptr
  %borrow = load ptr, ptr %closure
  store ptr %borrow, ptr %copy
  %count = load ptr, ptr %copy
  store i32 1, ptr %count
  ret void
}
define ptx_kernel void @kernel() {
  call void @__cuferry_visits_elements(ptr @visit)
  ret void
}

; ----
; A kernel that waits for its block.
declare void @__cuferry_visits_elements(ptr)
define void @visit(ptr %closure, i64 %index, ptr %element) { ret void }
define ptx_kernel void @kernel() {
  call void @__cuferry_visits_elements(ptr @visit)
  call void asm sideeffect "barrier.sync 0;", ""() convergent
  ret void
}

; ----
; A kernel that asks where its thread is.
declare void @__cuferry_visits_elements(ptr)
define void @visit(ptr %closure, i64 %index, ptr %element) { ret void }
define ptx_kernel void @kernel() "cuferry-asks-for-its-place"="yes" {
  call void @__cuferry_visits_elements(ptr @visit)
  ret void
}
