//! The statics, types and functions that generated kernels use. Each batch gets a copy.

pub use core::ops::ControlFlow;
#[allow(unused_imports, reason = "the generated kernels use them")]
pub use core::sync::atomic::{self, Ordering::Relaxed};

use cuferry_device::Global;
pub use cuferry_device::prelude::*;

pub type Cell = AtomicCell<u32>;

#[address_space(shared)]
pub static TILE: [u32; 64];
#[address_space(shared)]
pub static SHARED_0: u32;
#[address_space(shared)]
pub static SHARED_1: u32;
#[address_space(shared)]
pub static SHARED_2: u32;
#[address_space(shared)]
pub static SHARED_3: u32;

#[address_space(constant)]
pub static CONSTANT: [u32; 8] = [3, 0, u32::MAX, 0x8000, 77, 1 << 31, 255, 0x1234_5678];
#[address_space(constant)]
pub static CONSTANT_0: u32 = 100;
#[address_space(constant)]
pub static CONSTANT_1: u32 = 101;
#[address_space(constant)]
pub static CONSTANT_2: u32 = 102;
#[address_space(constant)]
pub static CONSTANT_3: u32 = 103;

#[address_space(global)]
pub static GLOBAL: [u32; 8] = [9, 0x80, 0, 0xFFFF, 1 << 30, 12, u32::MAX - 1, 0x0BAD_CAFE];
#[address_space(global)]
pub static GLOBAL_0: u32 = 200;
#[address_space(global)]
pub static GLOBAL_1: u32 = 201;
#[address_space(global)]
pub static GLOBAL_2: u32 = 202;
#[address_space(global)]
pub static GLOBAL_3: u32 = 203;

/// For the worker, which writes them again after a panic.
#[cfg(not(target_os = "cuda"))]
pub static GLOBALS: (&Global<[u32; 8]>, [&Global<u32>; 4]) =
    (&GLOBAL, [&GLOBAL_0, &GLOBAL_1, &GLOBAL_2, &GLOBAL_3]);

pub static PLAIN: [u32; 10] = [2, 3, 5, 7, 0x7FFF, 0, 17, u32::MAX, 23, 0x8000_0001];
pub const TABLE: [u32; 9] = [1, 1, 0xFF80, 6, 24, 0, 720, 1 << 16, 40320];

/// This thread's `N` elements.
#[inline]
pub fn row<T, const N: usize>(all: &[T]) -> &[T; N] {
    &all.as_chunks().0[thread::global_rank()]
}

/// Gives all shared memory a value. The caller then waits at a barrier.
#[inline(never)]
pub fn fill_shared(dynamic: &[Cell], word: u64) {
    let lane = thread::rank_in_block();
    TILE[lane].set(word as u32 ^ lane as u32);
    dynamic[lane].set((word as u32).wrapping_add(1000 * lane as u32));
    if lane == 0 {
        SHARED_0.set(300);
        SHARED_1.set(301);
        SHARED_2.set(302);
        SHARED_3.set(word as u32);
    }
}

/// Stores one result.
#[inline]
pub fn put(out: &AtomicCell<u64>, word: u64) {
    out.set(word);
}

/// Takes a value through a real call.
#[inline(never)]
pub fn pass<T>(value: T) -> T {
    core::hint::black_box(());
    value
}

#[inline(never)]
pub fn choose<T>(first: bool, a: T, b: T) -> T {
    if first { a } else { b }
}

#[inline(never)]
pub fn word_in_call(value: impl Word) -> u64 {
    value.word()
}

/// Keeps both halves of an `overflowing_` result.
#[inline]
pub fn flagged<T: core::ops::Not<Output = T>>((value, overflowed): (T, bool)) -> T {
    if overflowed { !value } else { value }
}

/// Keeps both halves of a long product.
#[inline]
pub fn folded<T: core::ops::Sub<Output = T>>((low, high): (T, T)) -> T {
    high - low
}

/// Joins two words so that a change to either changes the result.
#[inline]
pub fn mix(first: u64, second: u64) -> u64 {
    first.wrapping_mul(0x1_0000_01B3).wrapping_add(second)
}

/// For the sweep: a digest of `result` over all `partners`.
#[inline]
pub fn checksum(partners: &[u32], result: impl Fn(u32) -> u64) -> u64 {
    let term = |&partner: &u32| {
        let word = result(partner);
        let term =
            (word as u32 ^ ((word >> 32) as u32) << 8).wrapping_mul(2 * partner + 0x9E37_79B9);
        term ^ term >> 15
    };
    partners.iter().map(term).fold(0, u32::wrapping_add).into()
}

/// An enum whose payloads put integers and pointers in the same place.
#[derive(Clone, Copy)]
pub enum Link<P> {
    End,
    Number(usize),
    One(P),
    Tagged(u8, P),
}

impl<P> Link<P> {
    pub fn map<Q>(self, change: impl Fn(P) -> Q) -> Link<Q> {
        match self {
            Self::End => Link::End,
            Self::Number(number) => Link::Number(number),
            Self::One(value) => Link::One(change(value)),
            Self::Tagged(tag, value) => Link::Tagged(tag, change(value)),
        }
    }
}

/// A struct with padding, whose size the generator varies.
#[derive(Clone, Copy)]
pub struct Record<A, B, const N: usize> {
    pub head: A,
    pub body: [B; N],
    pub tail: u8,
}

/// The same, with fields that are not aligned.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Packed<A, B, const N: usize> {
    pub tail: u8,
    pub head: A,
    pub body: [B; N],
}

/// A value as a word that must be the same on every device: never an address, and never a NaN's bits.
pub trait Word {
    fn word(&self) -> u64;
}

macro_rules! words {
    ($([$($generics:tt)*] $type:ty: |$value:ident| $word:expr;)*) => {$(
        impl<$($generics)*> Word for $type {
            #[inline]
            fn word(&self) -> u64 {
                let $value = self;
                $word
            }
        }
    )*};
}

words! {
    [] bool: |x| *x as u64;
    [] u8: |x| *x as u64;
    [] i8: |x| *x as u64;
    [] u16: |x| *x as u64;
    [] i16: |x| *x as u64;
    [] u32: |x| *x as u64;
    [] i32: |x| *x as u64;
    [] u64: |x| *x;
    [] i64: |x| *x as u64;
    [] usize: |x| *x as u64;
    [] isize: |x| *x as u64;
    [] u128: |x| mix((*x >> 64) as u64, *x as u64);
    [] i128: |x| (*x as u128).word();
    [] f32: |x| if x.is_nan() { 0x7FC0_0000 } else { x.to_bits().into() };
    [] f64: |x| if x.is_nan() { 0x7FF8 << 48 } else { x.to_bits() };
    [] Cell: |cell| cell.get().into();
    [T: Word + ?Sized] &T: |x| (**x).word();
    [T: Word] [T]: |all| all.iter().fold(all.len() as u64, |sum, x| mix(sum, x.word()));
    [T: Word, const N: usize] [T; N]: |all| all[..].word();
    [A: Word, B: Word] (A, B): |pair| mix(pair.0.word(), pair.1.word());
    [T: Word] Option<T>: |x| x.as_ref().map_or(0, |x| mix(1, x.word()));
    [T: Word, E: Word] Result<T, E>: |x| match x {
        Ok(value) => mix(2, value.word()),
        Err(number) => number.word(),
    };
    [B: Word, C: Word] ControlFlow<B, C>: |x| match x {
        ControlFlow::Break(value) => mix(3, value.word()),
        ControlFlow::Continue(number) => number.word(),
    };
    [P: Word] Link<P>: |link| match link {
        Link::End => 4,
        Link::Number(number) => number.word(),
        Link::One(value) => mix(5, value.word()),
        Link::Tagged(tag, value) => mix(tag.word(), value.word()),
    };
}
