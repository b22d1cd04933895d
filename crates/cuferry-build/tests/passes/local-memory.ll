define void @kernel(i64 %i) !dbg !11 {
  %array = alloca [32 x i32]
  store i32 0, ptr %array, !dbg !DILocation(line: 5, scope: !11)
  %element = getelementptr i32, ptr %array, i64 %i, !dbg !DILocation(line: 7, scope: !11)
  store i32 1, ptr %element, !dbg !DILocation(line: 8, scope: !11)
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !10)
!10 = !DIFile(filename: "gpu/src/lib.rs", directory: "/")
!11 = distinct !DISubprogram(file: !10, unit: !1, spFlags: DISPFlagDefinition)
; regex: NODE=![0-9]+
; check: "// local memory: 128 bytes", ""(), !dbg $(cause=$NODE)
; check: $cause = !DILocation(line: 7

; ----
; All is in registers.
define void @kernel(i64 %i) { ret void }
