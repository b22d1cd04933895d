//! Atomics as inline PTX, because `core`'s have neither a scope nor float forms.

use core::arch::asm;
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, Ordering::Relaxed};

use super::is_shared;
use crate::arch::{CellWord, Reach, Update};

/// A number that the hardware updates atomically.
pub trait Word: bytemuck::Pod {
    /// # Safety
    /// `cell` is valid, in global or shared memory, and only ever accessed atomically.
    unsafe fn update(cell: *mut Self, update: Update, value: Self, reach: Reach) -> Self;

    /// # Safety
    /// As for `update`.
    unsafe fn compare_and_swap(cell: *mut Self, expected: Self, value: Self, reach: Reach) -> Self;
}

/// Inline PTX hides the address space from LLVM, and an atomic on a generic address is slower. So this
/// names the space. In shared memory the scope makes no difference.
macro_rules! atom {
    ($reach:expr, $op:expr, $reg:ident, $cell:expr, $operands:literal, $($value:expr),+) => {
        match $reach {
            _ if is_shared($cell) => atom!(@ "cvta.to.shared.u64", "cta.shared", $op, $reg, $cell, $operands, $($value),+),
            Reach::Block => atom!(@ "cvta.to.global.u64", "cta.global", $op, $reg, $cell, $operands, $($value),+),
            Reach::Device => atom!(@ "cvta.to.global.u64", "gpu.global", $op, $reg, $cell, $operands, $($value),+),
        }
    };
    (@ $convert:literal, $place:literal, $op:expr, $reg:ident, $cell:expr, $operands:literal, $($value:expr),+) => {{
        let old;
        // SAFETY: the caller of `Word`'s method vouches for the address, and that it is global unless it is shared.
        unsafe {
            asm!(concat!("{{ .reg .u64 at; ", $convert, " at, {}; atom.relaxed.", $place, ".", $op, " {}, [at], ", $operands, "; }}"),
                in(reg64) $cell, out($reg) old, $(in($reg) $value),+);
        }
        old
    }};
}

macro_rules! word {
    ($type:ty, $reg:ident, $bits:literal, $($update:ident => $op:expr),+ $(; in shared: $atomic:ty)? $(; special: $special:ident)?) => {
        impl Word for $type {
            #[inline(always)]
            unsafe fn update(cell: *mut Self, update: Update, value: Self, reach: Reach) -> Self {
                // SAFETY: the conditions are the same.
                $(if let Some(old) = unsafe { $special(cell, update, value, reach) } {
                    return old;
                })?
                // LLVM folds the start of shared memory into its own atomics, which it cannot into inline PTX.
                $(if cfg!(cuferry_build) && is_shared(cell) {
                    // SAFETY: the caller vouches for the address.
                    let cell = unsafe { <$atomic>::from_ptr(cell) };
                    return match update {
                        Update::Add => cell.fetch_add(value, Relaxed),
                        Update::Min => cell.fetch_min(value, Relaxed),
                        Update::Max => cell.fetch_max(value, Relaxed),
                        Update::And => cell.fetch_and(value, Relaxed),
                        Update::Or => cell.fetch_or(value, Relaxed),
                        Update::Xor => cell.fetch_xor(value, Relaxed),
                        Update::Swap => cell.swap(value, Relaxed),
                    };
                })?
                #[allow(unreachable_patterns, reason = "integers have every update")]
                match update {
                    Update::Swap => atom!(reach, concat!("exch.b", $bits), $reg, cell, "{}", value),
                    $(Update::$update => atom!(reach, $op, $reg, cell, "{}", value),)+
                    _ => unreachable!(),
                }
            }

            #[inline(always)]
            unsafe fn compare_and_swap(cell: *mut Self, expected: Self, value: Self, reach: Reach) -> Self {
                atom!(reach, concat!("cas.b", $bits), $reg, cell, "{}, {}", expected, value)
            }
        }
    };
}

macro_rules! integer {
    ($type:ty, $atomic:ty, $reg:ident, $sign:literal, $bits:literal) => {
        word!($type, $reg, $bits,
            Add => concat!("add.u", $bits),
            Min => concat!("min.", $sign, $bits),
            Max => concat!("max.", $sign, $bits),
            And => concat!("and.b", $bits),
            Or => concat!("or.b", $bits),
            Xor => concat!("xor.b", $bits); in shared: $atomic);
    };
}

integer!(u32, AtomicU32, reg32, "u", "32");
integer!(i32, AtomicI32, reg32, "s", "32");
integer!(u64, AtomicU64, reg64, "u", "64");
integer!(i64, AtomicI64, reg64, "s", "64");
word!(f32, reg32, "32", Add => "add.f32"; special: add_if_tiny);
word!(f64, reg64, "64", Add => "add.f64");

/// In global memory the hardware's addition takes a subnormal `f32` for zero. That changes the sum only if
/// `value` is tiny too, so this adds such a value by compare-and-swap.
///
/// # Safety
/// As for `Word::update`.
#[inline(always)]
unsafe fn add_if_tiny(cell: *mut f32, update: Update, value: f32, reach: Reach) -> Option<f32> {
    // From here on, a subnormal is less than half a unit in the last place.
    const TINY: f32 = f32::MIN_POSITIVE * (1 << 25) as f32;
    (matches!(update, Update::Add) && !is_shared(cell) && value.abs() < TINY).then_some(())?;
    core::hint::cold_path();
    // Adding a zero changes no cell but one that holds -0.0, so with this first guess it needs one round.
    let mut guess = -0.0_f32;
    loop {
        crate::arch::keep_loop_rolled();
        // SAFETY: the conditions are the same.
        let old = unsafe { f32::compare_and_swap(cell, guess, guess + value, reach) };
        if value == 0.0 || old.to_bits() == guess.to_bits() || old + value == old {
            return Some(old);
        }
        guess = old;
    }
}

/// Changes the bytes at `cell` by swapping the aligned 32 bits around them, and returns what they were.
///
/// # Safety
/// As for `Word::update`. `mask` covers the size of a `T`.
#[inline(always)]
unsafe fn change_part<T>(
    cell: *mut T,
    mask: u32,
    reach: Reach,
    change: impl Fn(u32) -> u32,
) -> u32 {
    let (word, shift) = (cell.wrapping_byte_sub(cell.addr() % 4).cast(), 8 * (cell.addr() % 4));
    // SAFETY: a GPU's memory comes in whole words, so this one exists. A swap that succeeds writes the
    // other bytes as they were at that moment.
    unsafe {
        let mut seen = u32::load(word, Some(reach));
        loop {
            let old = seen >> shift & mask;
            let new = seen ^ (old ^ change(old) & mask) << shift;
            match u32::compare_and_swap(word, seen, new, reach) {
                found if found == seen => return old,
                found => seen = found,
            }
        }
    }
}

macro_rules! narrow_integers {
    ($($type:ty: $mask:literal),*) => {$(
        impl Word for $type {
            #[inline(always)]
            unsafe fn update(cell: *mut Self, update: Update, value: Self, reach: Reach) -> Self {
                let new = |old: Self| match update {
                    Update::Add => old.wrapping_add(value),
                    Update::Min => old.min(value),
                    Update::Max => old.max(value),
                    Update::And => old & value,
                    Update::Or => old | value,
                    Update::Xor => old ^ value,
                    Update::Swap => value,
                };
                // SAFETY: the conditions are the same, and the mask is this type's.
                unsafe { change_part(cell, $mask, reach, |old| new(old as Self) as u32) as Self }
            }

            #[inline(always)]
            unsafe fn compare_and_swap(cell: *mut Self, expected: Self, value: Self, reach: Reach) -> Self {
                let new = |old| if old as Self == expected { value as u32 } else { old };
                // SAFETY: as for `update`.
                unsafe { change_part(cell, $mask, reach, new) as Self }
            }
        }
    )*};
}

narrow_integers!(u8: 0xFF, i8: 0xFF, u16: 0xFFFF, i16: 0xFFFF);

/// Relaxed stores, 16 bytes at a time. Each word is as wide as those of `AtomicCell::set`.
///
/// # Safety
/// `cells` are cells of `T`, which is aligned to at least 4. Their address and size are multiples of 16.
#[inline(always)]
pub(crate) unsafe fn store_cells<T: bytemuck::Pod, const N: usize>(cells: *mut u8, values: [T; N]) {
    for (i, piece) in bytemuck::bytes_of(&values).as_chunks::<16>().0.iter().enumerate() {
        let to = cells.wrapping_add(16 * i);
        let ([a, b, c, d], [low, high]): ([u32; 4], [u64; 2]) =
            (bytemuck::cast(*piece), bytemuck::cast(*piece));
        // SAFETY: the piece lies in the cells and is aligned, and PTX makes each word of it atomic.
        unsafe {
            if align_of::<T>() == 4 {
                asm!("st.relaxed.gpu.v4.b32 [{}], {{{}, {}, {}, {}}};",
                    in(reg64) to, in(reg32) a, in(reg32) b, in(reg32) c, in(reg32) d);
            } else {
                asm!("st.relaxed.gpu.v2.b64 [{}], {{{}, {}}};", in(reg64) to, in(reg64) low, in(reg64) high);
            }
        }
    }
}
