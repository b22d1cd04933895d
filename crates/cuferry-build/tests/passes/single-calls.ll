define void @once() { ret void }
define void @caller() {
  call void @once()
  ret void
}
; check: alwaysinline
; nextln: define void @once()

; ----
define void @twice() { ret void }
define void @asks_not_to() noinline { ret void }
define void @caller() {
  call void @twice()
  call void @twice()
  call void @asks_not_to()
  ret void
}
