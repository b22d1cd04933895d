//! Arithmetic that the driver's compiler gets wrong without help.

use cuferry_device::prelude::*;

/// The host calls this too, and compares.
pub fn negations(x: i16, zero: i16) -> [i32; 7] {
    [
        x.saturating_neg().into(),
        x.saturating_abs().into(),
        x.wrapping_neg().into(),
        x.wrapping_abs().into(),
        (x.wrapping_neg() < 0).into(),
        (x.wrapping_neg() >> 3).into(),
        zero.wrapping_sub(x).into(),
    ]
}

#[kernel]
pub fn negate(values: &[i16], out: Elements<[i32; 7]>) {
    // Only the driver's compiler learns that this is zero.
    let zero = (thread::thread_idx_z() >> 8) as i16;
    out.zip(values).for_each(|_, (out, x)| *out = negations(x, zero));
}

#[kernel]
pub fn widen_in_a_call(values: &[i8], out: Elements<u32>) {
    #[inline(never)]
    fn leading_zeros(x: i8) -> u32 {
        i16::from(x).leading_zeros()
    }
    out.zip(values).for_each(|_, (out, x)| *out = leading_zeros(x));
}

#[kernel]
pub fn abs_is_negative(narrow: i32, wide: i64, out: Cells<u32>) {
    out[0].set((narrow.wrapping_abs() < 0).into());
    out[1].set((wide.wrapping_abs() < 0).into());
}

#[kernel]
pub fn extremes_of_negations(values: &[[i32; 3]], out: Elements<[i32; 3]>) {
    out.zip(values).for_each(|_, (out, [a, b, c])| {
        *out = [a.max(-b).max(c), a.min(-c).min(b), b.max(a.wrapping_abs())];
    });
}

/// Several 16-bit values are alive at once, so the driver packs two of them into a register.
#[kernel]
pub fn multiples_of_a_root(squares: &[f32], steps: &[u32], out: Elements<[u16; 2]>) {
    out.zip(squares).for_each(|i, (out, square)| {
        let [mut multiple, mut rest] = *out;
        for &step in steps[..=i].iter().step_by(3) {
            rest = rest.saturating_sub(step as u16);
            multiple = multiple.checked_next_multiple_of(square.sqrt() as u16).unwrap_or(85);
        }
        *out = [multiple, rest];
    });
}

#[kernel]
pub fn least_without_a_sign(start: f32, values: &[u32], out: Cells<f32>) {
    out[0].set(values.iter().fold(start, |least, &x| least.min(x as f32) + 0.0));
}

#[kernel]
pub fn store_low_bits(
    x: f32,
    y: f64,
    mut bytes: PerBlock<u8>,
    mut halves: PerBlock<u16>,
    mut words: PerBlock<u32>,
) {
    if let (Some(byte), Some(half), Some(word)) =
        (bytes.get_mut(), halves.get_mut(), words.get_mut())
    {
        let (single, double) = ((x + x).to_bits(), (y + y).to_bits());
        (*byte, *half, *word) = (double as u8, single as u16, double as u32);
    }
}

/// Each thread runs loops of a length of its own that end where a signed number wraps.
#[kernel]
pub fn count_to_the_edge(edge: u32, out: Cells<[u32; 4]>) {
    let len = thread::index_1d();
    let mine = &out[len as usize];
    let add = |cell: &AtomicCell<u32>, i: u32| cell.set(cell.get().wrapping_mul(3) ^ i);
    (edge - len..edge).for_each(|i| add(&mine[0], i));
    for i in i32::MAX - len as i32..=i32::MAX {
        add(&mine[1], i as u32);
    }
    for i in (i32::MIN..=i32::MIN + len as i32).rev() {
        add(&mine[2], i as u32);
    }
    for i in i64::MAX - i64::from(len)..=i64::MAX {
        add(&mine[3], i as u32);
    }
}

#[kernel(fused)]
pub fn fused(a: f32, b: f32, c: f32, out: Cells<f32>) {
    out[0].set(a * b + c);
}

#[kernel]
pub fn unfused(a: f32, b: f32, c: f32, out: Cells<f32>) {
    out[0].set(a * b + c);
}

/// The host calls this too, and compares.
#[inline]
pub fn arms(x: i16) -> [u32; 4] {
    macro_rules! arm {
        ($clamped:expr) => {
            match $clamped {
                0 => x as u32,
                1 => 17,
                2 => !x as u32,
                100 => 5,
                _ => 1000,
            }
        };
    }
    [
        arm!(x.clamp(0, 100)),
        arm!((x as u16).min(100)),
        arm!((x as i8).clamp(0, 100)),
        arm!((x as u8).max(1)),
    ]
}

#[kernel]
pub fn match_on_clamps(values: &[i16], out: Elements<[u32; 4]>) {
    out.zip(values).for_each(|_, (out, x)| *out = arms(x));
}

macro_rules! scaling {
    ($factor:expr, $offset:expr) => {
        #[address_space(constant)]
        pub static TWICE_THE_FACTOR: i32 = 2 * $factor;

        #[kernel(block = 16 * $factor)]
        pub fn made_by_a_macro(data: Elements<i32>) {
            assert!(10 * $factor == 30);
            data.for_each(|_, x| *x = *x * $factor + TWICE_THE_FACTOR.get() + $offset.abs());
        }
    };
}

scaling!(2 + 1, -100_i32);

/// The host calls this too, and compares.
pub fn signs(x: f32, y: f64) -> ([f32; 4], [f64; 4]) {
    ([-x, x.abs(), -x.abs(), x.copysign(-1.0)], [-y, y.abs(), -y.abs(), y.copysign(-1.0)])
}

#[kernel]
pub fn change_signs(values: &[(f32, f64)], out: Elements<([f32; 4], [f64; 4])>) {
    out.zip(values).for_each(|_, (out, (x, y))| *out = signs(x, y));
}
