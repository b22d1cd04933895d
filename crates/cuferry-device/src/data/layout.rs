//! Where a compiler has put a type's fields, and how it tells the variants apart.
//!
//! Rust leaves both open unless a type has a `repr`, and the kernels can come from another compiler than
//! the host. So each side works them out at compile time, the PTX keeps its answers as [`Record`]s, and the
//! host compares those with its own.

#![allow(missing_docs, reason = "public only for the macros and `cuferry`")]

use core::mem::MaybeUninit;
use core::{ptr, slice};

use crate::launch::{mix, mix_text};

/// The bytes of values, whose padding is not initialized.
pub type Bytes = [MaybeUninit<u8>];

/// The most types, other than `Pod` ones, in one kernel's parameters or in one symbol.
const MOST_TYPES: usize = 128;

/// What makes every compiler lay a type out alike.
#[derive(Clone, Copy)]
pub enum Cure {
    ReprOfStruct,
    ReprOfEnum,
    /// A standard type can be given no `repr`.
    Replace,
}

pub struct Layout {
    name: &'static str,
    cure: Cure,
    /// Of its size, its alignment and its fields' offsets.
    hash: u64,
    /// The same for all that is inside it too, which tells one instance of a generic type from another.
    identity: u64,
    parts: Parts,
    /// A value of each variant. Stable Rust cannot ask where the tag is, so the host compares the bytes.
    variants: &'static [&'static Bytes],
    /// Whether there is an enum anywhere in it.
    pub has_tag: bool,
}

/// rust-cuda's compiler overflows its stack on a struct that refers to itself without such a wrapper.
struct Parts(&'static [&'static Layout]);

impl Layout {
    /// For a type that all compilers lay out alike.
    pub(super) const FIXED: Self = Self {
        name: "",
        cure: Cure::Replace,
        hash: 0,
        identity: 0,
        parts: Parts(&[]),
        variants: &[],
        has_tag: false,
    };

    /// `offsets` has a name and a number for each field, and for whatever else must be equal.
    pub const fn new<T>(
        name: &'static str,
        cure: Cure,
        mut offsets: &[(&str, usize)],
        parts: &'static [&'static Layout],
        variants: &'static [&'static Bytes],
    ) -> Self {
        let mut hash = mix(mix(mix_text(0, name), size_of::<T>() as u64), align_of::<T>() as u64);
        while let [(field, offset), others @ ..] = offsets {
            (hash, offsets) = (mix(mix_text(hash, field), *offset as u64), others);
        }
        let (mut identity, mut has_tag, mut rest) = (hash, !variants.is_empty(), parts);
        while let [part, others @ ..] = rest {
            (identity, has_tag, rest) =
                (mix(identity, part.identity), has_tag | part.has_tag, others);
        }
        Self { name, cure, hash, identity, parts: Parts(parts), variants, has_tag }
    }
}

/// # Safety
/// `field` lies inside `value`.
pub const unsafe fn offset_in<T, F>(value: &T, field: &F) -> usize {
    // SAFETY: both must point into one value, in this order, which the caller vouches for.
    unsafe { ptr::from_ref(field).byte_offset_from_unsigned(value) }
}

/// Room for a value of a generic enum. A constant cannot borrow such a value itself, because the compiler
/// fears a `Cell` in it.
pub struct Sample([MaybeUninit<u8>; 1024], usize);

impl Sample {
    pub const fn of<T>(value: &'static T) -> &'static Bytes {
        // SAFETY: the range is the value's own, and `MaybeUninit` allows for its padding.
        unsafe { slice::from_raw_parts(ptr::from_ref(value).cast(), size_of::<T>()) }
    }

    pub const fn copy_of<T: Copy>(value: T) -> Self {
        let mut sample = Self([MaybeUninit::new(0); _], size_of::<T>());
        assert!(
            sample.1 <= sample.0.len(),
            "a generic enum that crosses to the device has at most 1 KiB"
        );
        // SAFETY: the room must be large enough, which the assertion has checked.
        unsafe { sample.0.as_mut_ptr().cast::<T>().write_unaligned(value) };
        sample
    }

    pub const fn bytes(&self) -> &Bytes {
        self.0.split_at(self.1).0
    }
}

/// The layouts of an item's types. Each is here once, and after its parts, so that the first difference
/// is the cause of any others.
#[derive(Clone, Copy)]
pub struct Layouts([&'static Layout; MOST_TYPES], usize);

impl Layouts {
    pub const NONE: Self = Self([&Layout::FIXED; MOST_TYPES], 0);

    pub const fn add(&mut self, layout: &'static Layout) {
        let mut known = self.all();
        while let [first, others @ ..] = known {
            if first.identity == layout.identity {
                return;
            }
            known = others;
        }
        self.add_each(layout.parts.0);
        if !layout.name.is_empty() {
            assert!(
                self.1 < MOST_TYPES,
                "a kernel or a symbol has at most 128 types that are not `Pod`"
            );
            self.0[self.1] = layout;
            self.1 += 1;
        }
    }

    pub const fn add_each(&mut self, mut layouts: &[&'static Layout]) {
        while let [first, others @ ..] = layouts {
            self.add(first);
            layouts = others;
        }
    }

    pub const fn all(&self) -> &[&'static Layout] {
        self.0.split_at(self.1).0
    }

    /// Writes as much of the records as fits into `out`, and returns their whole length.
    pub const fn write_records(&self, out: &mut Bytes) -> usize {
        let (mut out, mut layouts) = (Writer(out, 0), self.all());
        while let [layout, others @ ..] = layouts {
            let Layout { name, cure, hash, mut variants, .. } = **layout;
            let variant_bytes = if let [first, ..] = variants { first.len() } else { 0 };
            out.number(cure as u64);
            out.number(name.len() as u64);
            out.number((size_of::<u64>() + variants.len() * variant_bytes) as u64);
            out.initialized(name.as_bytes());
            while let [variant, rest @ ..] = variants {
                out.bytes(variant);
                variants = rest;
            }
            // LLVM would leave zeros at the end out of the PTX.
            out.number(hash | 1 << 63);
            layouts = others;
        }
        out.1
    }
}

struct Writer<'a>(&'a mut Bytes, usize);

impl Writer<'_> {
    const fn bytes(&mut self, bytes: &Bytes) {
        self.1 += bytes.len();
        if let Some((written, _)) = self.0.split_at_mut_checked(self.1) {
            written.split_at_mut(self.1 - bytes.len()).1.copy_from_slice(bytes);
        }
    }

    const fn initialized(&mut self, bytes: &[u8]) {
        // SAFETY: `MaybeUninit<u8>` has the layout of `u8`, and the slice is only read.
        self.bytes(unsafe { slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) });
    }

    const fn number(&mut self, number: u64) {
        self.initialized(&number.to_le_bytes());
    }
}

/// One type's layout, as [`Layouts::write_records`] has written it.
pub struct Record<'a> {
    pub name: &'a str,
    pub cure: Cure,
    /// Equal for equal layouts.
    pub contents: &'a [u8],
}

impl<'a> Record<'a> {
    /// Takes the first record off `bytes`.
    pub fn read(bytes: &mut &'a [u8]) -> Option<Self> {
        let mut number = || Some(usize::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
        let cure = *[Cure::ReprOfStruct, Cure::ReprOfEnum, Cure::Replace].get(number()?)?;
        let (name_len, contents_len) = (number()?, number()?);
        let name = str::from_utf8(bytes.split_off(..name_len)?).ok()?;
        Some(Self { name, cure, contents: bytes.split_off(..contents_len)? })
    }
}
