//! CUDA's `#pragma unroll`.
//!
//! A local array stays in registers only if every index into it is a constant. The compiler unrolls
//! short loops by itself, but not 32 rounds of a long body.

/// `unrolled!(n, |i| { .. })` is `for i in 0..n { .. }`, for a constant `n` of at most 32.
#[cfg(target_os = "cuda")]
macro_rules! unrolled {
    ($count:expr, |$i:ident| $body:block) => {
        $crate::unrolled::unrolled!(@ $count, $i, $body,
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    };
    (@ $count:expr, $i:ident, $body:block, $($value:literal)*) => {{$(
        #[allow(unused_assignments, reason = "what the last round leaves for the next")]
        if const { $count > $value } {
            let $i: usize = $value;
            $body
        }
    )*}};
}

/// The CPU device would gain nothing but a longer build.
#[cfg(not(target_os = "cuda"))]
macro_rules! unrolled {
    ($count:expr, |$i:ident| $body:block) => {
        for $i in 0..$count $body
    };
}

pub(crate) use unrolled;
