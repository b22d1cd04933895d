//! The accesses to a cell that may race.

use bytemuck::Pod;

use crate::arch::{self, Reach, Update};
use crate::extremes::Extremes;
use crate::watch::Action;
use crate::{AtomicCell, Global};

/// The numbers that can be updated atomically: the [`AtomicInteger`]s, `f32` and `f64`.
pub trait AtomicNumber: Extremes {}

/// The integers of 8, 16, 32 and 64 bits. A GPU updates one of 8 or 16 bits by swapping the 32 bits
/// around it, again and again if another thread got in between, so those are slower.
pub trait AtomicInteger: AtomicNumber {}

impl<T: Extremes> AtomicNumber for T {}
impl AtomicInteger for u8 {}
impl AtomicInteger for i8 {}
impl AtomicInteger for u16 {}
impl AtomicInteger for i16 {}
impl AtomicInteger for u32 {}
impl AtomicInteger for i32 {}
impl AtomicInteger for u64 {}
impl AtomicInteger for i64 {}

/// The atomic accesses to a cell, at block or device scope. Each update returns the old value.
#[derive(Clone, Copy)]
pub struct Atomics<'a, T> {
    pub(crate) cell: &'a AtomicCell<T>,
    pub(crate) reach: Reach,
}

macro_rules! updates {
    ($($(#[$doc:meta])* $name:ident: $method:ident($update:ident),)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        #[track_caller]
        pub fn $name(self, value: T) -> T {
            let uses_old = !matches!(Update::$update, Update::Swap);
            // SAFETY: cells live in global or shared memory, and all their accesses are atomic.
            let update = |cell| unsafe { T::$method(cell, Update::$update, value, self.reach) };
            self.cell.update(Action::Update(self.reach), uses_old, update)
        }
    )*};
}

impl<T: Pod> Atomics<'_, T> {
    /// Reads a value that others may be changing. Unlike [`AtomicCell::get`], it tells the race
    /// checker that any moment's value will do, and a GPU looks past its nearest cache.
    #[inline(always)]
    #[track_caller]
    pub fn load(self) -> T {
        self.cell.read(Action::Load(self.reach))
    }

    /// Writes a value that others may [`load`](Self::load) at any moment.
    #[inline(always)]
    #[track_caller]
    pub fn store(self, value: T) {
        self.cell.tell(Action::Store(self.reach));
        self.cell.store_words(value, Some(self.reach));
    }
}

impl<T: AtomicNumber> Atomics<'_, T> {
    updates! {
        /// Adds `value`. Integers wrap.
        fetch_add: update(Add),
        /// Keeps the smaller value. Among floats, `-0.0` is smaller than `0.0`, and any number wins
        /// over a NaN, so the order in which threads arrive makes no difference.
        ///
        /// ```
        /// # use cuferry_device::prelude::*;
        /// #[kernel]
        /// pub fn lowest(values: &[f32], result: Cells<f32>) {
        ///     grid::for_each(values, |x| _ = result[0].fetch_min(x));
        /// }
        /// ```
        fetch_min: keep_extreme(Min),
        /// Keeps the larger value, with the rules of [`fetch_min`](Self::fetch_min) for floats.
        fetch_max: keep_extreme(Max),
        /// Stores `value`.
        swap: update(Swap),
    }

    /// Subtracts `value`, with the rules of [`fetch_add`](Self::fetch_add).
    #[inline(always)]
    #[track_caller]
    pub fn fetch_sub(self, value: T) -> T {
        self.fetch_add(value.negated())
    }

    /// Stores `value` if the cell has the bits of `expected`.
    #[inline(always)]
    #[track_caller]
    pub fn compare_and_swap(self, expected: T, value: T) -> T {
        let Self { cell, reach } = self;
        let fails = arch::is_watched()
            && bytemuck::bytes_of(&cell.load_words(None)) != bytemuck::bytes_of(&expected);
        // SAFETY: cells live in global or shared memory, and all their accesses are atomic.
        let update = |cell| unsafe { T::compare_and_swap(cell, expected, value, reach) };
        cell.update(if fails { Action::Load(reach) } else { Action::Update(reach) }, true, update)
    }
}

impl<T: AtomicInteger> Atomics<'_, T> {
    updates! {
        /// Clears the bits that `value` lacks.
        fetch_and: update(And),
        /// Sets the bits of `value`.
        fetch_or: update(Or),
        /// Flips the bits of `value`.
        fetch_xor: update(Xor),
    }
}

/// Puts methods of [`Atomics`] directly on a cell and on a global, at device scope.
macro_rules! at_device_scope {
    ($bound:ident: $($name:ident($($argument:ident),*) $(-> $result:ident)?,)*) => {
        impl<T: $bound> AtomicCell<T> {$(
            #[doc = concat!("[`Atomics::", stringify!($name), "`], among all the threads of the device.")]
            #[inline(always)]
            #[track_caller]
            pub fn $name(&self $(, $argument: T)*) $(-> $result)? {
                self.in_device().$name($($argument),*)
            }
        )*}

        impl<T: $bound> Global<T> {$(
            #[doc = concat!("[`Atomics::", stringify!($name), "`], among all the threads of the device.")]
            #[inline(always)]
            #[track_caller]
            pub fn $name(&'static self $(, $argument: T)*) $(-> $result)? {
                // SAFETY: the cell must not outlive the launch, and it is not kept.
                unsafe { self.cell() }.$name($($argument),*)
            }
        )*}
    };
}

at_device_scope!(Pod: load() -> T, store(value),);
at_device_scope! {
    AtomicNumber:
    fetch_add(value) -> T,
    fetch_sub(value) -> T,
    fetch_min(value) -> T,
    fetch_max(value) -> T,
    swap(value) -> T,
    compare_and_swap(expected, value) -> T,
}
at_device_scope!(AtomicInteger: fetch_and(value) -> T, fetch_or(value) -> T, fetch_xor(value) -> T,);
