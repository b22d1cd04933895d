//! What the compiler does in wider or narrower words than the source says: copies, products of bytes,
//! gathers, and indices into tables.

use super::Writer;
use crate::number::{Kind, Type, U32, U64};

impl Writer {
    /// Copies, moves or fills bytes, between any two alignments.
    pub(super) fn byte_copy(&mut self) {
        let (name, seed) = (self.name("bytes"), self.leaf(U32));
        let of = self.pick(&["u8", "u8", "u16", "u32"]);
        self.line(format!("let mut {name}: [{of}; 160] = core::array::from_fn(|i| (i as u32 * 37 ^ {seed}) as {of});"));
        let [to, from] = [(); 2].map(|()| match self.below(3) {
            0 => self.pick(&["0", "4", "16"]).into(),
            _ => self.selector(20),
        });
        let len = self.pick(&["n * 7", "n * 4", "n", "48", "23"]);
        match self.below(4) {
            0 => self.line(format!("{name}.copy_within({from}..{from} + {len}, {to});")),
            1 => self.line(format!("{name}[{to}..][..{len}].fill({seed} as u8 as {of});")),
            2 => self.line(format!("{name}[{to}..][..{len}].fill(0);")),
            _ => {
                self.line(format!("let (front, back) = {name}.split_at_mut(80);"));
                self.line(format!(
                    "front[{to}..][..{len}].copy_from_slice(&back[{from}..][..{len}]);"
                ));
            }
        }
        self.put(&format!("word_in_call(&{name}[..])"));
    }

    /// Sums the products of bytes, which may or may not be in the same places of their words.
    pub(super) fn byte_products(&mut self) {
        let [a, b] = [(); 2].map(|()| self.pick(&["i8", "u8"]));
        let (word, start) = (self.pick(&[U32, U64]), self.leaf(U32));
        let (first, second) = (self.leaf(word), self.leaf(word));
        let order = self.pick(&["", "", "", ".rev()", ".skip(1)"]);
        let sum = format!(
            "{first}.to_le_bytes().into_iter().zip({second}.to_le_bytes().into_iter(){order})\
             .fold({start} as i32, |sum, (a, b)| sum + a as {a} as i32 * b as {b} as i32)"
        );
        self.declare(Type::new(Kind::Signed, 32), &sum);
    }

    /// Follows indices from the end of a slice, past which nothing may be read ahead.
    pub(super) fn gather_to_the_end(&mut self) {
        let (total, stride) = (self.declare(U32, "0"), self.pick(&[1, 1, 2]));
        // Only the planned thread may panic, but the compiler cannot tell that these indices are good.
        let step = format!(
            "{total} = {total} * 3 + buffer[(word as usize >> 3) % (16 + flags as usize % 8)];"
        );
        self.line(format!(
            "for &word in buffer[buffer.len() - 2 * n..].iter().step_by({stride}) {{ {step} }}"
        ));
    }

    /// Reads a table by row and column. Its parameters alone say whether every such index is good.
    pub(super) fn table(&mut self) {
        let (x, y, total) = (self.selector(40), self.selector(40), self.declare(U64, "0"));
        let height = self.pick(&["buffer.len()", "dynamic.len()", "rounds as usize"]);
        let width = self.pick(&["buffer.len()", "dynamic.len()"]);
        self.line(format!("let (x, y, width, height) = ({x}, {y}, {width}, {height});"));
        let (columns, rows) = (
            ["x", "x.saturating_sub(1)", "(x + 1).min(width - 1)", "(x + n) % width"],
            ["y", "y / 2", "y.saturating_sub(n)", "y.min(7)"],
        );
        self.block("if x < width && y < height", "", |writer| {
            for _ in 0..6 {
                let (column, row) = (writer.pick(&columns), writer.pick(&rows));
                writer
                    .line(format!("{total} = {total} * 3 + all_input[{row} * width + {column}];"));
            }
        });
    }

    /// A loop whose last index is one too large if `rounds` is 1, in the one thread that gets there.
    pub(super) fn overrun_by_one(&mut self, thread: usize) {
        let total = self.declare(U32, "0");
        let first = format!("if id == {thread} {{ n }} else {{ usize::MAX }}");
        self.line(format!(
            "for i in ({first})..25 * rounds as usize {{ {total} = {total} * 3 + buffer[i]; }}"
        ));
    }
}
