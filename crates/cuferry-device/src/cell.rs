//! Memory that many threads may touch at once.

use core::cell::UnsafeCell;
use core::ops::Deref;
use core::panic::Location;

use bytemuck::Pod;

use crate::Atomics;
use crate::arch::{self, CellWord, Reach};
use crate::watch::{self, Action, Event, Line};

/// A value that any thread may read and write.
///
/// Two threads that use one cell with [`get`](Self::get) or [`set`](Self::set) need something between
/// them, such as [`sync_threads`](crate::thread::sync_threads), unless both only read. Without that they
/// *race*, which the CPU device reports in a debug build. A race that is meant is written with
/// [`load`](Self::load) and [`store`](Self::store).
///
/// A race gives some value, never undefined behaviour. A number is read and written whole; a struct
/// may mix the fields of two racing writes. All operations are *relaxed*: they order no other access.
///
/// The atomic updates, such as [`fetch_add`](Self::fetch_add), are atomic among all the threads of the
/// device. [`in_block`](Self::in_block) gives the same ones for a block.
///
/// A cell that holds an array is also an array of cells: `TILE[y][x].set(1.0)`.
#[repr(transparent)] // rustc quotes the next line to whoever uses a cell as a number.
pub struct AtomicCell<T>(UnsafeCell<T>); // Read a cell with `.get()`, and write it with `.set(x)`.

/// Runs `$body` for each word of a `T`, with `$word` as wide as its alignment allows.
macro_rules! for_each_word {
    ($type:ty, |$word:ident, $i:ident| $body:expr) => {
        match align_of::<$type>() {
            1 => for_each_word!(@ $type, $word = u8, $i, $body),
            2 => for_each_word!(@ $type, $word = u16, $i, $body),
            4 => for_each_word!(@ $type, $word = u32, $i, $body),
            _ => for_each_word!(@ $type, $word = u64, $i, $body),
        }
    };
    (@ $type:ty, $word:ident = $word_type:ty, $i:ident, $body:expr) => {{
        type $word = $word_type;
        for $i in 0..size_of::<$type>() / size_of::<$word>() {
            // SAFETY: the word lies inside both the cell and the value, and is aligned. Every access
            // to the cell is atomic and of this size, and any bits are a valid `Pod`.
            unsafe { $body }
        }
    }};
}

impl<T: Pod> AtomicCell<T> {
    /// Reads the value.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self) -> T {
        self.read(Action::Get)
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn read(&self, action: Action) -> T {
        arch::poll();
        self.tell(action);
        let value =
            self.load_words(if let Action::Load(reach) = action { Some(reach) } else { None });
        arch::look_for_junk(self.0.get(), &value, false);
        value
    }

    /// `race` says among which threads a race is meant, if one is.
    #[inline(always)]
    pub(crate) fn load_words(&self, race: Option<Reach>) -> T {
        let mut value = T::zeroed();
        let (from, to) = (self.0.get(), &raw mut value);
        for_each_word!(T, |Bits, i| {
            to.cast::<Bits>().add(i).write(Bits::load(from.cast::<Bits>().add(i), race))
        });
        value
    }

    /// Writes the value.
    #[inline(always)]
    #[track_caller]
    pub fn set(&self, value: T) {
        if arch::is_watched() {
            self.tell_of_set(value, Location::caller());
        }
        self.store_words(value, None);
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn store_words(&self, value: T, race: Option<Reach>) {
        arch::look_for_junk(self.0.get(), &value, true);
        let (from, to) = (&raw const value, self.0.get());
        for_each_word!(T, |Bits, i| {
            Bits::store(to.cast::<Bits>().add(i), from.cast::<Bits>().add(i).read(), race)
        });
    }

    /// Accesses that are atomic among all the threads of the device.
    #[inline(always)]
    pub fn in_device(&self) -> Atomics<'_, T> {
        Atomics { cell: self, reach: Reach::Device }
    }

    /// Accesses that are atomic only among the threads of one block, which is all that shared memory
    /// needs. If two blocks update one cell this way, an update may be lost.
    #[inline(always)]
    pub fn in_block(&self) -> Atomics<'_, T> {
        Atomics { cell: self, reach: Reach::Block }
    }

    /// Runs an atomic update that returns the old value. `uses_old` says whether the new one depends on that.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn update(
        &self,
        action: Action,
        uses_old: bool,
        update: impl FnOnce(*mut T) -> T,
    ) -> T {
        arch::poll();
        self.tell(action);
        let old = update(self.0.get());
        if cfg!(not(target_os = "cuda")) {
            if uses_old {
                arch::look_for_junk(self.0.get(), &old, false);
            }
            arch::look_for_junk(self.0.get(), &self.load_words(None), true);
        }
        old
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn tell(&self, action: Action) {
        let at = Location::caller();
        watch::tell(move || self.event(action, at));
    }

    #[inline(never)]
    fn tell_of_set(&self, value: T, at: Line) {
        let changes_value =
            bytemuck::bytes_of(&self.load_words(None)) != bytemuck::bytes_of(&value);
        arch::tell(self.event(Action::Set { changes_value }, at));
    }

    #[inline(always)]
    fn event(&self, action: Action, at: Line) -> Event {
        let (bytes, word_bytes) = (size_of::<T>(), align_of::<T>().min(8));
        Event::Cell { address: self.0.get().addr(), bytes, word_bytes, action, at }
    }
}

impl<T, const N: usize> Deref for AtomicCell<[T; N]> {
    type Target = [AtomicCell<T>; N];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: a cell has the layout of its value. An array is aligned like its elements, so
        // both are accessed in words of one size.
        unsafe { &*self.0.get().cast() }
    }
}
