define i32 @dot(<4 x i8> %a, i32 %b, i32 %sum0) {
  %byte0 = extractelement <4 x i8> %a, i32 0
  %a0 = sext i8 %byte0 to i32
  %low0 = lshr i32 %b, 0
  %b0 = and i32 %low0, 255
  %product0 = mul i32 %a0, %b0
  %sum1 = add i32 %sum0, %product0
  %byte1 = extractelement <4 x i8> %a, i32 1
  %a1 = sext i8 %byte1 to i32
  %low1 = lshr i32 %b, 8
  %b1 = and i32 %low1, 255
  %product1 = mul i32 %a1, %b1
  %sum2 = add i32 %sum1, %product1
  %byte2 = extractelement <4 x i8> %a, i32 2
  %a2 = sext i8 %byte2 to i32
  %low2 = lshr i32 %b, 16
  %b2 = and i32 %low2, 255
  %product2 = mul i32 %a2, %b2
  %sum3 = add i32 %sum2, %product2
  %byte3 = extractelement <4 x i8> %a, i32 3
  %a3 = sext i8 %byte3 to i32
  %low3 = lshr i32 %b, 24
  %b3 = and i32 %low3, 255
  %product3 = mul i32 %a3, %b3
  %sum4 = add i32 %sum3, %product3
  ret i32 %sum4
}
; check: call i32 @llvm.nvvm.idp4a.s.u(
; sameln: i32 %b, i32 %sum0)
; not: mul

; ----
; Two of the bytes are crossed.
define i32 @dot(<4 x i8> %a, i32 %b, i32 %sum0) {
  %byte0 = extractelement <4 x i8> %a, i32 0
  %a0 = sext i8 %byte0 to i32
  %low0 = lshr i32 %b, 0
  %b0 = and i32 %low0, 255
  %product0 = mul i32 %a0, %b0
  %sum1 = add i32 %sum0, %product0
  %byte1 = extractelement <4 x i8> %a, i32 1
  %a1 = sext i8 %byte1 to i32
  %low1 = lshr i32 %b, 8
  %b1 = and i32 %low1, 255
  %product1 = mul i32 %a1, %b1
  %sum2 = add i32 %sum1, %product1
  %byte2 = extractelement <4 x i8> %a, i32 2
  %a2 = sext i8 %byte2 to i32
  %low2 = lshr i32 %b, 24
  %b2 = and i32 %low2, 255
  %product2 = mul i32 %a2, %b2
  %sum3 = add i32 %sum2, %product2
  %byte3 = extractelement <4 x i8> %a, i32 3
  %a3 = sext i8 %byte3 to i32
  %low3 = lshr i32 %b, 16
  %b3 = and i32 %low3, 255
  %product3 = mul i32 %a3, %b3
  %sum4 = add i32 %sum3, %product3
  ret i32 %sum4
}
