//! Hashes that tie an item in PTX to the Rust item that it was compiled from.

use core::mem::MaybeUninit;

use crate::data::{Crosses, Layouts};

/// Identifies a kernel or symbol, and its types.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    /// The item's Rust path.
    pub path: u64,
    /// The kinds, sizes and alignments of its types, on which memory safety rests.
    pub layout: u64,
    /// The types down to their fields, which tells an `i32` from an `f32`. Reflection is unstable,
    /// so only GPU builds compute it, and the host compares one PTX module with another.
    fields: u64,
    /// Those of its types that have no fixed layout.
    pub layouts: Layouts,
    /// Whether kernels can change it, so that a failed one may leave it wrong.
    writable: bool,
    /// The Cargo features of the item's crate. PTX lists those once, and not in each fingerprint.
    pub features: &'static [&'static str],
}

impl Fingerprint {
    pub const fn new(path: &str) -> Self {
        Self {
            path: mix_text(0, path),
            layout: 0,
            fields: 0,
            layouts: Layouts::NONE,
            writable: false,
            features: &[],
        }
    }

    /// Adds a `T` that is used as `kind`.
    pub const fn with<T: Crosses<How>, How>(self, kind: &str) -> Self {
        let mut with =
            self.with_number(size_of::<T>()).with_number(align_of::<T>()).with_text(kind);
        with.layouts.add(T::LAYOUT);
        #[cfg(target_os = "cuda")]
        {
            with.fields = crate::arch::mix_fields::<T>(with.fields);
        }
        with
    }

    /// Adds the types of another item.
    pub const fn with_all_of(mut self, other: &Self) -> Self {
        (self.layout, self.fields) =
            (mix(self.layout, other.layout), mix(self.fields, other.fields));
        self.layouts.add_each(other.layouts.all());
        self
    }

    pub const fn with_text(mut self, text: &str) -> Self {
        self.layout = mix_text(self.layout, text);
        self
    }

    pub const fn with_number(mut self, number: usize) -> Self {
        self.layout = mix(self.layout, number as u64);
        self
    }

    pub const fn writable(self, writable: bool) -> Self {
        Self { writable, ..self }
    }

    pub const fn built_with(self, features: &'static [&'static str]) -> Self {
        Self { features, ..self }
    }

    /// The form in which PTX holds it. `N` is the length of its layouts' records.
    pub const fn stored<const N: usize>(&self) -> Stored<N> {
        let mut records = [MaybeUninit::new(0); N];
        self.layouts.write_records(&mut records);
        Stored { words: [self.path, self.layout, self.fields, self.writable as u64], records }
    }
}

#[repr(C, packed)]
pub struct Stored<const N: usize> {
    words: [u64; 4],
    records: [MaybeUninit<u8>; N],
}

/// One round of multiply-and-rotate hashing. It guards against accidents, not against forgery.
pub(crate) const fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

pub(crate) const fn mix_text(mut hash: u64, text: &str) -> u64 {
    let mut rest = text.as_bytes();
    while let [byte, tail @ ..] = rest {
        (hash, rest) = (mix(hash, *byte as u64), tail);
    }
    mix(hash, text.len() as u64)
}
