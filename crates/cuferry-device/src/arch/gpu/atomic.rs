//! Atomics as inline PTX, because `core`'s have neither a scope nor float forms.

use core::arch::asm;
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64, Ordering::Relaxed};

use crate::arch::{Reach, Update};

/// A number that the hardware updates atomically.
pub trait Word: bytemuck::Pod {
    /// # Safety
    /// `cell` is valid, in global or shared memory, and only ever accessed atomically.
    unsafe fn update(cell: *mut Self, update: Update, value: Self, reach: Reach) -> Self;

    /// # Safety
    /// As for `update`.
    unsafe fn compare_and_swap(cell: *mut Self, expected: Self, value: Self, reach: Reach) -> Self;
}

/// Whether `address` is in shared memory. LLVM nearly always knows, and removes the test.
#[inline(always)]
fn is_shared<T>(address: *mut T) -> bool {
    #[cfg(cuferry_build)]
    {
        unsafe extern "C" {
            #[link_name = "llvm.nvvm.isspacep.shared"]
            safe fn isspacep_shared(address: *const u8) -> bool;
        }
        isspacep_shared(address.cast())
    }
    #[cfg(not(cuferry_build))]
    {
        let _ = address;
        false
    }
}

macro_rules! atom {
    ($reach:expr, $op:expr, $reg:ident, $cell:expr, $operands:literal, $($value:expr),+) => {{
        let old;
        // SAFETY: the caller of `Word`'s method vouches for the address.
        unsafe {
            match $reach {
                Reach::Block => asm!(concat!("atom.relaxed.cta.", $op, " {}, [{}], ", $operands, ";"),
                    out($reg) old, in(reg64) $cell, $(in($reg) $value),+),
                Reach::Device => asm!(concat!("atom.relaxed.gpu.", $op, " {}, [{}], ", $operands, ";"),
                    out($reg) old, in(reg64) $cell, $(in($reg) $value),+),
            }
        }
        old
    }};
}

macro_rules! word {
    ($type:ty, $reg:ident, $bits:literal, $($update:ident => $op:expr),+ $(; $atomic:ty)?) => {
        impl Word for $type {
            #[inline(always)]
            unsafe fn update(cell: *mut Self, update: Update, value: Self, reach: Reach) -> Self {
                // Inline PTX hides the address space, and a generic atomic is several times slower
                // than `atom.shared`. In shared memory the scope makes no difference.
                $(if is_shared(cell) {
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
            Xor => concat!("xor.b", $bits); $atomic);
    };
}

integer!(u32, AtomicU32, reg32, "u", "32");
integer!(i32, AtomicI32, reg32, "s", "32");
integer!(u64, AtomicU64, reg64, "u", "64");
integer!(i64, AtomicI64, reg64, "s", "64");
word!(f32, reg32, "32", Add => "add.f32");
word!(f64, reg64, "64", Add => "add.f64");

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
                asm!("st.relaxed.sys.v4.b32 [{}], {{{}, {}, {}, {}}};",
                    in(reg64) to, in(reg32) a, in(reg32) b, in(reg32) c, in(reg32) d);
            } else {
                asm!("st.relaxed.sys.v2.b64 [{}], {{{}, {}}};", in(reg64) to, in(reg64) low, in(reg64) high);
            }
        }
    }
}
