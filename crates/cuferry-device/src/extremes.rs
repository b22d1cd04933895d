//! The atomic updates that the hardware lacks: subtraction, and the minimum and maximum of floats.

use crate::arch::{Reach, Update, Word};

/// A number that has an atomic minimum and maximum.
pub trait Extremes: Word {
    /// What to add in order to subtract it.
    fn negated(self) -> Self;

    /// # Safety
    /// As for `Word::update`. `which` is `Min` or `Max`.
    #[inline(always)]
    unsafe fn keep_extreme(cell: *mut Self, which: Update, value: Self, reach: Reach) -> Self {
        // SAFETY: the conditions are the same, and an integer has every update.
        unsafe { Self::update(cell, which, value, reach) }
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Extremes for $integer {
            #[inline(always)]
            fn negated(self) -> Self {
                self.wrapping_neg()
            }
        }
    )*};
}

integers!(u8, i8, u16, i16, u32, i32, u64, i64);

macro_rules! float {
    ($float:ty, $signed:ty, $unsigned:ty) => {
        impl Extremes for $float {
            #[inline(always)]
            fn negated(self) -> Self {
                -self
            }

            #[inline(always)]
            unsafe fn keep_extreme(
                cell: *mut Self,
                which: Update,
                value: Self,
                reach: Reach,
            ) -> Self {
                let (is_max, bits) = (matches!(which, Update::Max), value.to_bits());
                loop {
                    // The bits of positive floats are in the order of signed integers, and those of
                    // negative ones in the reverse order of unsigned integers.
                    // SAFETY: the cell is valid, and these integers have the float's size and alignment.
                    let old = Self::from_bits(unsafe {
                        if value.is_nan() {
                            <$unsigned>::update(cell.cast(), Update::Or, 0, reach)
                        } else if value.is_sign_positive() {
                            <$signed>::update(cell.cast(), which, bits as $signed, reach)
                                as $unsigned
                        } else {
                            let reverse = if is_max { Update::Min } else { Update::Max };
                            <$unsigned>::update(cell.cast(), reverse, bits, reach)
                        }
                    });
                    // In that order a NaN lies beyond the infinity of its sign, so it may have won.
                    let nan_won =
                        old.is_nan() && old.is_sign_positive() == is_max && !value.is_nan();
                    // SAFETY: as for the update.
                    let replace = || unsafe {
                        <$unsigned>::compare_and_swap(cell.cast(), old.to_bits(), bits, reach)
                    };
                    if !nan_won || replace() == old.to_bits() {
                        return old;
                    }
                }
            }
        }
    };
}

float!(f32, i32, u32);
float!(f64, i64, u64);
