define i32 @get(ptr %a) {
  %got = load atomic i32, ptr %a syncscope("cell") monotonic, align 4
  ret i32 %got
}
; check: load atomic i32, ptr %a syncscope("device") monotonic

; ----
define i32 @load(ptr %a) {
  %got = load atomic i32, ptr %a syncscope("block") monotonic, align 4
  ret i32 %got
}
