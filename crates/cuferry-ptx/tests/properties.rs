//! Properties that hold for any input. The seed is fixed, so a failure repeats on every machine.

use cuferry_ptx::{Space, parse};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const SAMPLES: &[&str] = &[include_str!("samples/nvcc.ptx"), include_str!("samples/triton.ptx")];
const TYPES: &[(&str, u64)] = &[(".b8", 1), (".s16", 2), (".u32", 4), (".b64", 8)];
const SPACES: &[(&str, Space)] = &[(".const", Space::Constant), (".global", Space::Global)];
/// Each of these may stand wherever a space does.
const GAPS: &[&str] = &[" ", "\t", "\r\n", " /* } ; \" */ ", " // { .entry\n"];
/// Pieces that change how the text after them is read.
const SPLINTERS: &[&str] = &[
    "",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "<",
    ";",
    ",",
    "=",
    "\"",
    "/*",
    "//",
    "\0",
    "é",
    "[]",
    "<9>",
    " .v4 ",
    " .entry ",
    " .shared ",
    " .loc ",
    "18446744073709551615",
];

/// The type and shape of a variable or a parameter.
#[derive(Debug, Clone)]
struct Layout {
    ty: &'static str,
    scalar_size: u64,
    declared_align: Option<u64>,
    extents: Vec<u64>,
}

impl Layout {
    fn declare(&self, name: &str) -> String {
        let align = self.declared_align.map_or(String::new(), |n| format!(".align {n} "));
        let extents: String = self.extents.iter().map(|n| format!("[ {n} ]")).collect();
        format!("{align}{} {name} {extents}", self.ty)
    }

    fn size(&self) -> u64 {
        self.scalar_size * self.extents.iter().product::<u64>()
    }

    fn align(&self) -> u64 {
        self.scalar_size.max(self.declared_align.unwrap_or(1))
    }

    /// An initializer that counts up from `first`, and the bytes that it stands for.
    fn initializer(&self, first: i64) -> (String, Vec<u8>) {
        let count = self.size() / self.scalar_size;
        let values = (0..count).map(|i| first.wrapping_add_unsigned(i));
        let mut items: Vec<String> = values.clone().map(|value| value.to_string()).collect();
        for &extent in self.extents.iter().rev() {
            let lists = items.chunks(extent as usize);
            items = lists.map(|list| format!("{{ {} }}", list.join(" , "))).collect();
        }
        let bytes =
            values.flat_map(|v| v.to_le_bytes().into_iter().take(self.scalar_size as usize));
        (items.concat(), bytes.collect())
    }
}

prop_compose! {
    fn layout()(
        (ty, scalar_size) in select(TYPES),
        log_align in option::of(0..8_u32),
        extents in vec(1..5_u64, 0..4),
    ) -> Layout {
        Layout { ty, scalar_size, declared_align: log_align.map(|log| 1 << log), extents }
    }
}

fn module(statements: &str, gap: &str) -> String {
    format!(".version 8.7 .target sm_75 {statements}").replace(' ', gap)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 512,
        rng_seed: RngSeed::Fixed(75),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn variables_round_trip(
        variables in vec((select(SPACES), layout(), option::of(any::<i64>())), 0..6),
        gap in select(GAPS),
    ) {
        let mut text = String::new();
        let mut expected = Vec::new();
        for (i, ((directive, space), layout, first)) in variables.into_iter().enumerate() {
            let name = format!("v{i}");
            text += &format!("{directive} {}", layout.declare(&name));
            let mut bytes = None;
            if let Some((initializer, all)) = first.map(|first| layout.initializer(first)) {
                text += &format!(" = {initializer}");
                bytes = Some(all);
            }
            text += " ; ";
            expected.push((name, space, layout.size(), layout.align(), bytes));
        }

        let symbols = parse(&module(&text, gap))?.symbols.into_iter();
        let found = symbols.map(|s| (s.name, s.space, s.size, s.align, s.initial_bytes));
        prop_assert_eq!(found.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn kernels_round_trip(
        layouts in vec(layout(), 0..6),
        block in option::of([1..1024_u32, 1..1024, 1..64]),
        gap in select(GAPS),
    ) {
        let params = layouts.iter().enumerate();
        let params = params.map(|(i, layout)| format!(".param {}", layout.declare(&format!("p{i}"))));
        let params = params.collect::<Vec<_>>().join(" , ");
        let tuning = block.map_or(String::new(), |[x, y, z]| format!(".reqntid {x} , {y} , {z}"));
        let text = format!(".entry k ( {params} ) {tuning} {{ {{ .param .b8 argument ; }} ret ; }}");

        let kernel = parse(&module(&text, gap))?.kernels.remove(0);
        let found: Vec<_> = kernel.params.iter().map(|p| (p.size, p.align)).collect();
        let expected: Vec<_> = layouts.iter().map(|l| (l.size(), l.align())).collect();
        prop_assert_eq!(found, expected);
        prop_assert_eq!(kernel.required_block, block);
    }

    #[test]
    fn damaged_samples_never_panic(
        sample in select(SAMPLES),
        edits in vec((any::<Index>(), 0..12_usize, select(SPLINTERS)), 0..5),
        cut in option::of(any::<Index>()),
    ) {
        let mut text = sample.to_owned();
        for (place, removed, inserted) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + removed), inserted);
        }
        if let Some(cut) = cut {
            text.truncate(text.floor_char_boundary(cut.index(text.len())));
        }

        if let Err(error) = parse(&text) {
            prop_assert!((1..=text.lines().count().max(1)).contains(&error.line));
        }
    }
}
