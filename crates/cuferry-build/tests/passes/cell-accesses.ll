declare i64 @__cuferry_load(ptr, i32, i32)
declare void @__cuferry_store(ptr, i32, i32, i64)
define void @cells(ptr %a, ptr %b) {
  %got = call i64 @__cuferry_load(ptr %a, i32 16, i32 0)
  call void @__cuferry_store(ptr %b, i32 32, i32 1, i64 %got)
  call void @__cuferry_store(ptr %b, i32 64, i32 2, i64 %got)
  ret void
}
; check: load atomic i16, ptr %a syncscope("cell") monotonic, align 2
; check: store atomic i32
; sameln: syncscope("block") monotonic, align 4
; check: store atomic i64
; sameln: syncscope("device") monotonic, align 8

; ----
; The atomics of `core` keep their scope.
define i32 @flag(ptr %a) {
  %got = load atomic i32, ptr %a monotonic, align 4
  ret i32 %got
}
