define i128 @step(i64 %a, i64 %b, i128 %before) {
  %wide_a = zext i64 %a to i128
  %wide_b = zext i64 %b to i128
  %product = mul i128 %wide_a, %wide_b
  %carry = lshr i128 %before, 64
  %word = and i128 %before, 18446744073709551615
  %part = add i128 %product, %word
  %sum = add i128 %part, %carry
  ret i128 %sum
}
; not: mul i128
; check: madc.hi.cc.u32

; ----
; A negative factor has more than 64 bits.
define i128 @step(i64 %a, i64 %b, i128 %before) {
  %wide_a = zext i64 %a to i128
  %wide_b = sext i64 %b to i128
  %product = mul i128 %wide_a, %wide_b
  %carry = lshr i128 %before, 64
  %word = and i128 %before, 18446744073709551615
  %part = add i128 %product, %word
  %sum = add i128 %part, %carry
  ret i128 %sum
}
