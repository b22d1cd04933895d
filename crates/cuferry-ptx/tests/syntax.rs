//! Spellings that the samples lack. The figures for the constant bank are those of `ptxas -v` 13.0.

use cuferry_ptx::{Declarations, Space, parse};

fn read(statements: &str) -> Declarations {
    parse(&format!(".version 8.7\n.target sm_75\n{statements}")).unwrap()
}

fn names(module: &Declarations) -> Vec<&str> {
    module.symbols.iter().map(|symbol| &*symbol.name).collect()
}

fn params(module: &Declarations) -> Vec<(u64, u64)> {
    module.kernels[0].params.iter().map(|p| (p.size, p.align)).collect()
}

#[test]
fn sizes_and_alignments() {
    for (declaration, size, align) in [
        (".global .b128 x;", 16, 16),
        (".global .v4 .f32 x;", 16, 16),
        (".global .v2 .u16 x[3];", 12, 4),
        (".global .u16 x[19][19];", 722, 2),
        (".global .u8 x[0x10][010][0b10U];", 256, 1),
        (".global .align 1 .u64 x;", 8, 8),
        (".global.align 32 .u8 x;", 1, 32),
        (".global .attribute(.managed) .align 8 .u32 x;", 4, 8),
        (".attribute(.managed) .global .u32 x;", 4, 4),
        (".const .f32 x[] = {-1.0, .5, 1.5e+3};", 12, 4),
        (".const .s32 x[][2] = {{-1, 0}, {}, {1}};", 24, 4),
        (".extern .shared .u32 x[];", 0, 4),
        (".extern .global .u32 x[]; .visible .global .u32 x[2];", 8, 4),
    ] {
        let module = read(declaration);
        assert_eq!(names(&module), ["x"], "{declaration}");
        let x = &module.symbols[0];
        assert_eq!((x.size, x.align), (size, align), "{declaration}");
    }
}

#[test]
fn initial_bytes() {
    let bytes =
        |variable: &str| read(&format!(".const {variable};")).symbols.remove(0).initial_bytes;
    assert_eq!(bytes(".s16 x = -2"), Some(vec![0xFE, 0xFF]));
    assert_eq!(bytes(".u8 x[4] = {257, 0x10, 010}"), Some(vec![1, 16, 8, 0]));
    assert_eq!(bytes(".u8 x[][3] = {{1, 2, 3}, {4}}"), Some(vec![1, 2, 3, 4, 0, 0]));
    assert_eq!(bytes(".v2 .u8 x[2] = {{1, 2}}"), Some(vec![1, 2, 0, 0]));
    assert_eq!(bytes(".b128 x = -1"), Some([[0xFF; 8], [0; 8]].concat()));
    assert_eq!(bytes(".u8 x[64] = {}"), Some(vec![0; 64]));
    assert_eq!(bytes(".u64 x[9] = {0}"), Some(vec![0; 72]));

    assert_eq!(bytes(".u8 x[66] = {1}"), None);
    assert_eq!(bytes(".u8 x[2] = {1, 1 + 2}"), None);
    assert_eq!(bytes(".u8 x[2][2] = {{1}, {2}}"), None);
    assert_eq!(bytes(".u8 x[2][2] = {{}, {2}}"), None);
    assert_eq!(bytes(".u64 x = (.u64) 1"), None);
    assert_eq!(bytes(".b32 x = 0f3F800000"), None);
    assert_eq!(bytes(".u8 x[] = {0xFF(g), 0xFF00(generic(g) + 4)}"), None);
}

#[test]
fn one_declaration_can_have_many_names() {
    let module = read(".global .align 16 .u32 a = 1, b[2] = {2, 3}, slot<3>;");
    assert_eq!(names(&module), ["a", "b", "slot0", "slot1", "slot2"]);
    assert!(module.symbols.iter().all(|symbol| symbol.align == 16));
}

#[test]
fn textures_surfaces_and_samplers_are_not_symbols() {
    let module = read(
        ".global .texref t; .global .surfref s;
         .global .samplerref p = { addr_mode_0 = clamp_to_border, filter_mode = nearest };",
    );
    assert_eq!(module.symbols, []);
}

#[test]
fn constant_bank_layout() {
    for (declarations, bytes) in [
        (".global .u64 g;", 0),
        (".const .b8 a; .const .b64 b; .const .b8 c;", 17),
        (".const .b8 a; .visible .const .b64 b; .const .b8 c;", 10),
        (".const .b8 a; .const .b64 b; .weak .const .b8 c;", 16),
        (".const .b8 a; .extern .const .b64 b[4];", 33),
        (".const .b8 a; .entry k { .const .u64 b[4]; ret; } .const .b8 c;", 41),
    ] {
        assert_eq!(read(declarations).constant_bytes(), bytes, "{declarations}");
    }
}

#[test]
fn only_shared_variables_are_taken_from_bodies() {
    let module = read(
        ".func f() {
             .local .u32 on_stack;
             .const .u32 private = 1;
             .loc 1 15 3, function_name .debug_str+16, inlined_at 1 10 5
             .shared .u32 tile[2];
             st .shared .u32 [tile], 1;
             ld.shared::cta.v2.u32 {%r1, %r2}, [tile];
             { again: .shared .u8 nested; }
         }
         .global .u32 tile;",
    );
    assert_eq!(names(&module), ["tile", "tile", "nested"]);
    assert_eq!(module.symbol("tile").unwrap().space, Space::Global);
}

#[test]
fn kernel_headers() {
    let module = read(
        r#".entry k(.param .u64 .ptr.global.align 16 p, .param .align 8 .b8 s[12], .param .texref t)
           .maxnreg 32 .pragma "nounroll"; .reqntid 8, 4 .reqnctapercluster 2, 1, 1 { ret; }"#,
    );
    assert_eq!(params(&module), [(8, 8), (12, 8), (0, 4)]);
    assert_eq!(module.kernels[0].required_block, Some([8, 4, 1]));
}

#[test]
fn undefined_functions() {
    let module = read(
        ".extern .func (.param .b32 r) missing(.param .b8 bytes[]);
         .extern .func (.param .b32 r) missing(.param .b8 bytes[]);
         .extern .func free(.param .b64 p);
         .extern .entry child(.param .u32 n);
         .func later() .noreturn;
         .func nickname() .noreturn;
         .func later() .noreturn { .extern .func inline(); trap; }
         .alias nickname, later;",
    );
    assert_eq!(module.undefined_functions, ["missing", "child", "inline"]);
    assert_eq!(module.kernels, []);
}

#[test]
fn braces_in_comments_and_strings_are_not_code() {
    let module = read(
        r#".file 1 "C:\{ // odd\", 1339013327, 64118
           /* .global .u32 hidden; { é */ /*/ } */
           .entry k { .pragma "}"; // }
           }
           .section .debug_str { $L__info_string0: .b8 95, 0 }
           # 7 "kernel.cu"
           .global .u32 seen;"#,
    );
    assert_eq!(names(&module), ["seen"]);
}

#[test]
fn ptx_1_declares_parameters_in_the_body() {
    let module = parse(
        r#".version 1.3
           .target sm_10, map_f64_to_f32
           .reg .u32 %ra<17>;
           .tex .u32 image;
           .file 1 "<command-line>"
           .entry scale {
               .reg .u32 %r<4>;
               .param .u64 __cudaparm_scale_data;
               .param .f32 __cudaparm_scale_by;
               .loc 1 4 0
           $LBB1_scale:
               exit;
           $LDWend_scale:
           }
           @@DWARF .section .debug_info, "", @progbits
           @@DWARF .byte 0x2b, 0x00"#,
    )
    .unwrap();
    assert_eq!(module.target, "sm_10");
    assert_eq!(params(&module), [(8, 8), (4, 4)]);
}

#[test]
fn ptx_2_has_constant_banks_and_prototypes_with_no_semicolon() {
    let module = parse(
        ".version 2.1
         .target sm_20
         .extern .func (.param .s32 r) helper (.param .u64 p)
         .const[0] .u32 table[4];",
    )
    .unwrap();
    assert_eq!(module.undefined_functions, ["helper"]);
    assert_eq!(names(&module), ["table"]);
}

#[test]
fn a_word_of_the_language_or_a_local_name_does_not_mention_its_namesake() {
    for (name, before, body) in [
        ("add", "", "add.s32 %r1, %r1, 1;"),
        ("ret", "", "@%p1 ret;"),
        ("cta", "", "ld.shared::cta.u32 %r1, [%r2];"),
        ("p", "", "{ .reg .pred p; setp.ne.u32 p, %r1, 0; @!p exit; }"),
        ("depot", "", ".local .b8 depot[4]; mov.u64 %rd1, depot;"),
        ("param0", "", "{ .param .b32 param0; st.param.b32 [param0], 1; }"),
        ("argument", "", "ld.param.u32 %r1, [argument];"),
        ("done", "", "bra done; done: ret;"),
        ("inlined_at", "", ".loc 1 2 3, function_name $L, inlined_at 1 4 5\n ret;"),
        ("x", ".func f(.param .b32 x) { ld.param.b32 %r1, [x]; }", "call f, (%r1);"),
        ("generic", ".global .u8 a; .global .u64 b = generic(a);", "ld.u64 %rd1, [b];"),
        ("text", ".section .debug_str { text: .b8 0 }", "ret;"),
    ] {
        let uses_it = |body: &str| {
            let module = read(&format!(
                ".global .u32 {name}; {before} .entry k(.param .u32 argument) {{ {body} }}"
            ));
            module.symbols_used_by("k").any(|symbol| symbol.name == name)
        };
        assert!(!uses_it(body), "{name}");
        let is_hidden_throughout = ["depot", "argument", "done"].contains(&name);
        let real_use = format!("{body} ld.global.u32 %r1, [{name}];");
        assert_eq!(uses_it(&real_use), !is_hidden_throughout, "{name}");
    }
}
