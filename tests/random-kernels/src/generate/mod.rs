//! Writes one random kernel, and its input.
//!
//! Whatever the input, a kernel ends, has no race, and does nothing that Rust leaves open. It does
//! not panic, except in the one thread and the one statement that `exits` plans.
//!
//! Each file adds methods to [`Writer`] that write one family of statements. They can count on these:
//!
//! - Every sequence has at least 8 elements.
//! - `n` is from 0 to 8, differs between threads, and is unknown to the compiler.
//! - `rounds` and `flags` are the same in all threads, and unknown to the compiler.
//! - Shared memory is only read, except between two barriers that `waits` writes.

mod arrays;
mod calls;
mod counters;
mod exits;
mod expressions;
mod loops;
mod nests;
mod references;
mod waits;
mod wide;

use std::ops::RangeInclusive;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::case::{Case, kernel_file};
use crate::number::{Kind, Type, U32, U64, USIZE};
use crate::protocol::{BLOCK, CELLS_PER_THREAD, Job};

const THREADS: usize = 4 * BLOCK;

#[derive(Clone)]
struct Variable {
    name: String,
    of: Type,
    is_mutable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// `name[i]`
    Plain,
    /// `name[i].get()`
    Cell,
    /// `name.at(i)`
    Symbol,
}

/// An array or a slice.
#[derive(Clone)]
struct Sequence {
    name: String,
    of: Type,
    access: Access,
    is_mutable: bool,
}

/// What the next statement can name.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    sequences: Vec<Sequence>,
}

struct Writer {
    rng: SmallRng,
    text: String,
    /// How many blocks are open, the kernel's own included.
    depth: usize,
    scope: Scope,
    names: usize,
    outputs: usize,
    /// The barriers and votes so far, as in [`Case::waits`].
    waits: RangeInclusive<usize>,
    /// How many bits of `flags` have been tested.
    flags: usize,
    some_have_returned: bool,
    /// How many words of input each thread has, and the columns of them that statements have added.
    input_words: usize,
    added_columns: Vec<Vec<u64>>,
}

/// The same two numbers always give the same kernel.
pub fn case(seed: u64, number: usize) -> Case {
    let mut writer = Writer {
        rng: SmallRng::seed_from_u64(SmallRng::seed_from_u64(seed).random::<u64>() ^ number as u64),
        text: String::new(),
        depth: 1,
        scope: Scope::default(),
        names: 0,
        outputs: 0,
        waits: 0..=0,
        flags: 0,
        some_have_returned: false,
        input_words: 1,
        added_columns: Vec::new(),
    };
    // Most kernels are small, since a pass is surest to meet a loop that stands alone.
    let is_large = number.is_multiple_of(20);
    let columns = writer.start(is_large);
    let statements = writer.rng.random_range(if is_large { 10..=14 } else { 1..=2 });
    let panic_at = writer.chance(0.2).then(|| writer.below(statements));
    for position in 0..statements {
        match (panic_at == Some(position), is_large) {
            (true, _) => writer.panic(),
            (false, true) => writer.statement(),
            (false, false) => writer.statement_for_one_thread(),
        }
    }
    writer.finish();

    let Writer { mut rng, text, outputs, waits, added_columns, .. } = writer;
    let input = Vec::from_iter((0..THREADS).flat_map(|thread| {
        input_row(&columns, &mut rng)
            .into_iter()
            .chain(added_columns.iter().map(move |column| column[thread]))
    }));
    let rows = format!(
        "    let (all_input, input, out) = (input, row::<_, {}>(input), row::<_, {outputs}>(&out));\n",
        input.len() / THREADS
    );
    let buffer = (0..2 * CELLS_PER_THREAD).map(|_| U32.value(&mut rng) as u32).collect();
    let uniform = [rng.random_range(1..=3), rng.random::<u32>() | rng.random::<u32>()];
    let name = format!("k{number}");
    Case {
        source: kernel_file(&name, &(rows + &text)),
        name,
        job: Job { kernel: 0, threads: THREADS, outputs, input, buffer, uniform },
        waits,
        may_panic: panic_at.is_some(),
        is_sweep: false,
    }
}

/// `n`, and then a value for each column, of which a 128-bit one takes two words.
fn input_row(columns: &[Type], rng: &mut SmallRng) -> Vec<u64> {
    let mut row = vec![rng.random_range(0..=8)];
    for column in columns {
        let value = column.value(rng);
        row.push(value as u64);
        row.extend((column.bits == 128).then_some((value >> 64) as u64));
    }
    row
}

impl Writer {
    /// Declares what every kernel has, and returns the types of the inputs.
    fn start(&mut self, has_shared_memory: bool) -> Vec<Type> {
        self.line("let (id, lane) = (thread::global_rank(), thread::rank_in_block());");
        self.line("let ([rounds, flags], n) = (uniform, input[0] as usize);");
        self.line(format!("let own = &cells[id * {CELLS_PER_THREAD}..][..buffer.len() / 2];"));
        if has_shared_memory {
            self.line("fill_shared(&dynamic, input[1]);");
            self.barrier();
        }
        self.bind("n", USIZE);
        for (name, access) in [
            ("buffer", Access::Plain),
            ("PLAIN", Access::Plain),
            ("TABLE", Access::Plain),
            ("own", Access::Cell),
            ("TILE", Access::Cell),
            ("dynamic", Access::Cell),
            ("CONSTANT", Access::Symbol),
            ("GLOBAL", Access::Symbol),
        ] {
            let is_mutable = name == "own";
            if has_shared_memory || !["TILE", "dynamic"].contains(&name) {
                self.scope.sequences.push(Sequence {
                    name: name.into(),
                    of: U32,
                    access,
                    is_mutable,
                });
            }
        }

        let mut columns = vec![U32, Type::new(Kind::Signed, 16)];
        columns.extend((0..8).map(|_| Type::random(&mut self.rng)));
        for &of in &columns {
            let at = self.input_words;
            let value = match of.bits {
                128 => format!("(input[{at}] as u128 | (input[{}] as u128) << 64) as {of}", at + 1),
                _ if of.is_float() => format!("{of}::from_bits(input[{at}] as _)"),
                _ => format!("input[{at}] as {of}"),
            };
            self.input_words += of.bits.div_ceil(64) as usize;
            let name = self.name("x");
            self.line(format!("let {name} = {value};"));
            self.bind(&name, of);
        }
        self.computation();
        columns
    }

    /// Writes out what statements may have changed since it was declared.
    fn finish(&mut self) {
        let Scope { variables, sequences } = self.scope.clone();
        for variable in variables.iter().filter(|variable| variable.is_mutable) {
            self.put(&variable.name);
        }
        for sequence in sequences.iter().filter(|sequence| sequence.is_mutable) {
            self.line(format!(
                "put(&out[{}], word_in_call(&{}[..]));",
                self.outputs, sequence.name
            ));
            self.outputs += 1;
        }
    }

    /// Any statement. All threads that are still running reach it.
    fn statement(&mut self) {
        match self.below(48) {
            0..10 => self.computation(),
            10..18 => self.any_loop(),
            18..25 => self.references(),
            25 => self.symbol_table(),
            26..29 => self.array(),
            29 => self.record(),
            30..33 => self.call(),
            33..37 => self.wait(),
            37 => self.early_return(),
            38..40 => self.branch(),
            _ => self.statement_for_one_thread(),
        }
    }

    /// A statement that needs neither shared memory nor other threads.
    fn statement_for_one_thread(&mut self) {
        match self.below(31) {
            0..7 => self.any_loop(),
            7..13 => self.wrapping_counter(),
            13..15 => self.skipped_exit(),
            15..18 => self.nest(),
            18..20 => self.gather(),
            20 => self.local_atomic(),
            21 => self.macro_argument(),
            22 => self.clamped_index(),
            23..25 => self.byte_copy(),
            25 => self.byte_products(),
            26 => self.gather_to_the_end(),
            27..29 => self.table(),
            _ => self.computation(),
        }
    }

    /// An index that fits 32 bits meets one that need not.
    fn clamped_index(&mut self) {
        let (small, any) = (self.leaf(U32), self.leaf(U64));
        let clamp = self.pick(&["min", "max", "saturating_sub"]);
        self.declare(U64, &format!("({small} as usize + n).{clamp}({any} as usize) as u64"));
        self.declare(U64, &format!("({small} as usize).{clamp}({any} as usize) as u64"));
    }

    /// Makes the kernel one that a macro writes: see `kernel_file`.
    fn macro_argument(&mut self) {
        let (value, with) =
            (self.leaf(U32), self.pick(&["* $factor", "- $factor", "^ !$factor as u32"]));
        self.declare(U32, &format!("{value} {with}"));
    }

    /// Gives each thread one more word of input, and returns the expression for it.
    fn add_input(&mut self, column: Vec<u64>) -> String {
        self.added_columns.push(column);
        self.input_words += 1;
        format!("input[{}]", self.input_words - 1)
    }

    /// A statement that is fit for any place, also one that only some threads reach.
    fn inner_statement(&mut self) {
        match self.below(10) {
            0 if self.depth < 3 => self.any_loop(),
            1 if self.depth < 3 => self.branch(),
            2..5 => self.store(),
            _ => self.assignment(),
        }
    }

    fn computation(&mut self) {
        let of = self.any_type();
        let value = self.operation(of, 2);
        let name = self.declare(of, &value);
        self.put(&name);
    }

    fn assignment(&mut self) {
        let mutable = self.scope.variables.iter().filter(|variable| variable.is_mutable);
        let Variable { name, of, .. } = self.pick(&Vec::from_iter(mutable.cloned()));
        let value = self.update(&name, of, None);
        self.line(format!("{name} = {value};"));
    }

    fn branch(&mut self) {
        let condition = self.condition(1);
        self.block(format!("if {condition}"), "", Self::inner_statement);
        if self.chance(0.5) {
            self.block("else", "", Self::inner_statement);
        }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &format!("{}{}\n", "    ".repeat(self.depth), line.as_ref());
    }

    /// Writes `head { body }tail`. What the body declares ends with it.
    fn block(&mut self, head: impl AsRef<str>, tail: &str, body: impl FnOnce(&mut Self)) {
        self.line(format!("{} {{", head.as_ref()).trim_start());
        let outer = self.scope.clone();
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.scope = outer;
        self.line(format!("}}{tail}"));
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// Lets later expressions read a variable that the caller has declared.
    fn bind(&mut self, name: &str, of: Type) {
        self.scope.variables.push(Variable { name: name.into(), of, is_mutable: false });
    }

    fn declare(&mut self, of: Type, value: &str) -> String {
        let name = self.name("v");
        self.line(format!("let mut {name}: {of} = {value};"));
        self.scope.variables.push(Variable { name: name.clone(), of, is_mutable: true });
        name
    }

    /// Gives `value` an output word of its own.
    fn put(&mut self, value: &str) {
        self.line(format!("put(&out[{}], {value}.word());", self.outputs));
        self.outputs += 1;
    }

    fn below(&mut self, end: usize) -> usize {
        self.rng.random_range(0..end)
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.rng.random_bool(probability)
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices.choose(&mut self.rng).expect("there is always a choice").clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::case::Plan;

    #[test]
    fn a_kernel_depends_on_its_seed_and_its_number_alone() {
        let plan = |first, count| Plan { seed: 3, count, first, no_sweep: true }.batches(1);
        let (among_others, alone) = (&plan(0, 110)[1].cases[7], &plan(107, 1)[0].cases[0]);
        assert_eq!(
            (&among_others.source, &among_others.job.input),
            (&alone.source, &alone.job.input)
        );
        assert_ne!(alone.source, case(4, 107).source);
    }
}
