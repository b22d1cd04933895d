use core::num::NonZero;

use cuferry_device::instances;
use cuferry_device::prelude::*;
use glam::{Vec3, Vec4};

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub enum Suit {
    Clubs = 3,
    Hearts = 200,
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub enum Shape {
    Point,
    Letter(char, bool),
    Ball { centre: Vec3, radius: f64 },
    Card(Suit, NonZero<u8>),
}

/// It has padding, and a field of every kind.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub struct Thing {
    pub is_on: bool,
    pub colour: Vec4,
    pub shape: Shape,
    pub next: Option<NonZero<u32>>,
    pub pair: (u8, Option<Option<i64>>),
    pub flags: [[bool; 3]; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub enum Either<A, const N: usize> {
    One(A),
    Many([A; N]),
}

impl Thing {
    /// Changes every field, and takes the enums to other variants.
    pub fn change(&mut self, i: usize) {
        self.shape = match self.shape {
            Shape::Point => Shape::Letter(if i.is_multiple_of(2) { 'é' } else { '🦀' }, self.is_on),
            Shape::Letter(letter, _) => {
                Shape::Ball { centre: self.colour.truncate(), radius: u32::from(letter).into() }
            }
            Shape::Ball { centre, .. } if centre.x > 2.0 => {
                Shape::Card(Suit::Hearts, NonZero::<u8>::MAX)
            }
            Shape::Ball { .. } => Shape::Card(Suit::Clubs, NonZero::<u8>::MIN),
            Shape::Card(..) => Shape::Point,
        };
        self.next = NonZero::new(self.next.map_or(i as u32, NonZero::get) / 2);
        self.pair = (
            self.pair.0 ^ 1,
            self.pair.1.map_or(Some(None), |inner| inner.is_none().then_some(Some(-(i as i64)))),
        );
        (self.is_on, self.colour) = (!self.is_on, self.colour + 1.0);
        self.flags[i % 2][i % 3] ^= true;
    }
}

#[kernel]
pub fn change_things(things: Elements<Thing>) {
    things.for_each(|i, thing| thing.change(i));
}

/// Its elements are small, so several move together with their padding.
#[kernel]
pub fn halve_even(values: InElements<(bool, u16)>, halves: Elements<Option<u16>>) {
    halves.zip(values).for_each(|_, (half, (is_wanted, value))| {
        *half = (is_wanted && value.is_multiple_of(2)).then_some(value / 2);
    });
}

#[address_space(constant)]
pub static SHAPES: [Shape; 2] = [Shape::Letter('a', true), Shape::Point];

#[address_space(constant)]
pub static SUIT: Option<Suit> = None;

#[address_space(constant)]
pub static BOUND_SHAPES: &[Shape] = &[];

type Card = (Suit, NonZero<u8>);

#[kernel]
pub fn collect_shapes(
    first: Shape,
    is_bold: bool,
    letter: Option<char>,
    card: Card,
    pair: [Shape; 2],
    slice: &[Shape],
    out: Elements<Shape>,
) {
    out.for_each(|i, out| {
        *out = match i {
            0 => first,
            1 => letter.map_or(Shape::Point, |letter| Shape::Letter(letter, is_bold)),
            2 => Shape::Card(SUIT.get().unwrap_or(card.0), card.1),
            3 | 4 => pair[i - 3],
            5 | 6 => SHAPES.at(i - 5),
            7 => BOUND_SHAPES.at(0),
            _ => slice[i - 8],
        }
    });
}

#[kernel]
pub fn spread<T: DeviceCopy>(values: Elements<Either<T, 3>>, is_wanted: bool) {
    values.for_each(|_, value| {
        if let (true, Either::One(one)) = (is_wanted, *value) {
            *value = Either::Many([one; 3]);
        }
    });
}

instances!(spread::<Suit>, spread::<f32>);

/// Too large to be kept in registers with its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
pub enum Large {
    Numbers([u8; 100]),
    Flags([bool; 100]),
}

/// Panics between two writes, of which the second would make a part of the first needless.
#[kernel]
pub fn fail_halfway(divisor: u8, values: Elements<Large>) {
    values.for_each(|_, value| {
        *value = Large::Flags([true; 100]);
        *value = Large::Flags([7 / divisor > 1; 100]);
    });
}

#[kernel]
pub fn count_flags(values: &[Large], counts: OutElements<u32>) {
    counts.zip(values).for_each(|_, (count, value)| {
        if let Large::Flags(flags) = value {
            *count = flags.iter().map(|&flag| [0, 1][usize::from(flag)]).sum();
        }
    });
}

#[derive(Clone, Copy, Parameter)]
pub struct Sparse<'a, T: DeviceCopy> {
    pub starts: &'a [u32],
    pub columns: &'a [u32],
    pub values: &'a [T],
}

impl<T: DeviceCopy> Sparse<'_, T> {
    fn row(&self, y: usize) -> impl Iterator<Item = (usize, T)> {
        let entries = self.starts[y] as usize..self.starts[y + 1] as usize;
        entries.map(|at| (self.columns[at] as usize, self.values[at]))
    }
}

/// Values, a nested struct, an optional slice and outputs.
#[derive(Parameter)]
pub struct Product<'a> {
    pub is_negated: bool,
    pub matrix: Sparse<'a, i32>,
    pub bias: Option<&'a [i32]>,
    pub scale: i16,
    pub y: OutElements<'a, i32>,
    pub entries: Cells<'a, u32>,
}

#[kernel]
pub fn sparse_product(x: &[i32], product: Product<'_>, last: Option<&[i32]>) {
    let Product { is_negated, matrix, bias, scale, y, entries } = product;
    y.for_each(|i, y| {
        let sum: i32 = matrix.row(i).map(|(column, value)| value * x[column]).sum();
        let sum = sum * i32::from(scale)
            + bias.map_or(0, |bias| bias[i])
            + last.map_or(0, |last| 1000 + last.len() as i32);
        *y = if is_negated { -sum } else { sum };
        entries[0].fetch_add(matrix.row(i).count() as u32);
    });
}

#[kernel]
pub fn first_of_rows<T: DeviceCopy>(matrix: Sparse<'_, T>, out: Elements<T>) {
    out.for_each(|i, out| *out = matrix.row(i).next().map_or(*out, |(_, value)| value));
}

instances!(first_of_rows::<Suit>);

/// Each type differs in one way between the two builds, as it might between two compilers.
pub mod differing {
    use super::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[cfg_attr(target_os = "cuda", repr(C))]
    pub struct Reordered(pub u8, pub u32, pub u8);

    #[derive(Clone, Copy, DeviceCopy)]
    pub struct Outer(pub Option<[Reordered; 2]>);

    #[derive(Clone, Copy, DeviceCopy)]
    pub enum Renumbered {
        One = if cfg!(target_os = "cuda") { 1 } else { 2 },
        Two = if cfg!(target_os = "cuda") { 2 } else { 1 },
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[cfg_attr(target_os = "cuda", repr(u8))]
    pub enum NarrowTag {
        One(u32),
        Two(u32),
    }

    #[kernel]
    pub fn takes_outer(_: &[Outer]) {}

    #[kernel]
    pub fn takes_narrow_tag(_: NarrowTag) {}

    #[address_space(constant)]
    pub static RENUMBERED: Renumbered = Renumbered::One;
}

/// Each thread numbers its own elements, so the result shows how they were shared out.
#[kernel]
pub fn number_own(out: OutElements<u32>) {
    let count = core::cell::Cell::new(0);
    out.for_each(|_, out| *out = count.replace(count.get() + 1));
}

#[kernel]
pub fn note_thread(out: OutElements<u32>) {
    out.for_each(|_, out| *out = thread::thread_idx_x());
}

#[kernel]
pub fn invert(values: Elements<u32>) {
    values.for_each(|_, value| *value = 1000 / *value);
}

#[kernel]
pub fn invert_triples(values: Elements<[u8; 3]>) {
    values.for_each(|_, value| *value = value.map(|byte| 200 / byte));
}
