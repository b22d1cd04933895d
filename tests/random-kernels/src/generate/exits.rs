//! Threads that leave the kernel early, by `return` or by a panic.

use super::{THREADS, Writer};

impl Writer {
    /// Each condition involves `id`, so the compiler never finds that all threads return.
    pub(super) fn early_return(&mut self) {
        self.some_have_returned = true;
        let condition = self.condition(0);
        match self.below(4) {
            0 => {
                let end = THREADS - 1 - self.below(60);
                self.line(format!("if id >= {end} {{ return; }}"));
            }
            1 => self.line("if id / 32 == 2 { return; }"),
            2 => self.line(format!("if id % 5 == 1 && {condition} {{ return; }}")),
            _ => self.block("for i in 0..n", "", |writer| {
                writer.assignment();
                writer.line("if (id + buffer[i] as usize) % 23 == 0 { return; }");
            }),
        }
    }

    /// Only one thread can panic, since the devices need not agree on which of several comes first.
    pub(super) fn panic(&mut self) {
        let (sequence, thread) = (self.sequence(), self.below(THREADS));
        let len = sequence.len();
        self.line(format!("let end = if id == {thread} {{ {len} + 1 + n }} else {{ n }};"));
        match self.below(19) {
            0 => self.put(&format!("(id / ({len} + 1).saturating_sub(end))")),
            1 => self.put(&format!("{len}.checked_sub(end).unwrap()")),
            2 => self.put("buffer[..3 * end]"),
            3 => self.block("for i in 0..8", "", |writer| {
                let index = "(buffer[i] as usize % 3 + 1) * end / 4 + (end > 8) as usize * i";
                writer.line(format!("own[i].set({} as u32);", sequence.read(index)));
            }),
            // Neighbouring checks, of which any may be the one that fails.
            4..9 => {
                let mut reads = ["n / 2", "(n + id) % (n / 2 + 1)", "n * 7 / 8", "id & (n / 2)"];
                reads[self.below(4)] = self.pick(&["end - (end > 0) as usize", "end - end.min(2)"]);
                let sum = reads.map(|index| sequence.read(index)).join(" + ");
                self.declare(sequence.of, &sum);
            }
            9..12 => self.overrun_by_one(thread),
            _ => {
                let range = self.pick(&[
                    "0..end",
                    "0..end",
                    "n / 2..end",
                    "(0..end).rev()",
                    "(0..end / 2 + end % 2).map(|i| 2 * i)",
                    "(0..end).step_by(2)",
                    "(n / 4..end).step_by(n / 4 + 1)",
                    "1..=end.saturating_sub(1)",
                ]);
                let total = self.declare(sequence.of, &format!("0 as {}", sequence.of));
                let has_two_checks = self.chance(0.4);
                self.block(format!("for i in {range}"), "", |writer| {
                    // Which of two checks fails first must survive any change to the loop.
                    if has_two_checks {
                        writer.line("own[i].set(buffer[i]);");
                    }
                    writer.line(format!("{total} += {};", sequence.read("i")));
                });
            }
        }
    }
}
