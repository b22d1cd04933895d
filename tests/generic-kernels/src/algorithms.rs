use bytemuck::{Pod, Zeroable};
use cuferry_algorithms_device::{
    self as algorithms, Ascending, Operator, Order, Predicate, Reduction, Sum,
};
use cuferry_device::{DeviceCopy, address_space, thread};

/// The function `x -> scale * x + shift`, in wrapping arithmetic, and how many it is made of.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Affine {
    pub scale: u32,
    pub shift: u32,
    pub steps: u32,
}

/// One function after another, which is not commutative.
pub struct Compose;

impl Operator for Compose {
    type Value = Affine;

    fn identity() -> Affine {
        Affine { scale: 1, shift: 0, steps: 0 }
    }

    fn combine(first: Affine, then: Affine) -> Affine {
        Affine {
            scale: first.scale.wrapping_mul(then.scale),
            shift: first.shift.wrapping_mul(then.scale).wrapping_add(then.shift),
            steps: first.steps.wrapping_add(then.steps),
        }
    }
}

/// The sum of each byte plus 1 times its index. A filler or a wrong index would show.
pub struct Moment;

impl Reduction for Moment {
    type Element = u8;
    type Operator = Sum<u64>;

    fn map(index: usize, byte: u8) -> u64 {
        index as u64 * (u64::from(byte) + 1)
    }
}

/// Panics when it overflows, while other blocks wait for its result.
pub struct CheckedSum;

impl Operator for CheckedSum {
    type Value = u32;

    fn identity() -> u32 {
        0
    }

    fn combine(earlier: u32, later: u32) -> u32 {
        earlier.checked_add(later).expect("the sum overflows")
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ShiftDivides(pub u32);

impl Predicate for ShiftDivides {
    type Element = Affine;

    /// Panics on a zero, so it must never see a filler.
    fn keeps(&self, function: Affine) -> bool {
        (self.0 % function.shift).is_multiple_of(2)
    }
}

/// Descending, by 20 bits, which take an odd number of passes.
pub struct ByShift;

impl Order for ByShift {
    type Key = Affine;
    const BITS: u32 = 20;

    fn rank(function: Affine) -> u64 {
        Ascending::<u32>::rank(!function.shift >> 12)
    }
}

/// Ascending, but it panics on 13 and on 0.
pub struct Superstitious;

impl Order for Superstitious {
    type Key = u32;
    const BITS: u32 = 32;

    fn rank(key: u32) -> u64 {
        assert!(key != 13 && key != 0, "an unlucky key");
        key.into()
    }
}

/// Breaks the rules for a key of 1,024 or more.
pub struct TenBits;

impl Order for TenBits {
    type Key = u32;
    const BITS: u32 = 10;

    fn rank(key: u32) -> u64 {
        key.into()
    }
}

/// Breaks the rules: a key's rank depends on the thread that asks.
pub struct Fickle;

impl Order for Fickle {
    type Key = u32;
    const BITS: u32 = 8;

    fn rank(_: u32) -> u64 {
        thread::rank_in_block() as u64
    }
}

/// The identity of [`Lowest`].
#[address_space(constant)]
pub static CEILING: u32 = 0;

/// The minimum, for values of at most [`CEILING`].
pub struct Lowest;

impl Operator for Lowest {
    type Value = u32;

    fn identity() -> u32 {
        CEILING.get()
    }

    fn combine(earlier: u32, later: u32) -> u32 {
        earlier.min(later)
    }
}

cuferry_device::instances! {
    algorithms::scan::<Lowest>,
    algorithms::count_digits::<Fickle>,
    algorithms::sort_keys::<Fickle>,
    algorithms::reduce::<Compose>,
    algorithms::scan::<Compose>,
    algorithms::reduce::<Moment>,
    algorithms::reduce::<CheckedSum>,
    algorithms::scan::<CheckedSum>,
    algorithms::select::<ShiftDivides>,
    algorithms::count_digits::<ByShift>,
    algorithms::sort_keys::<ByShift>,
    algorithms::sort_pairs::<ByShift, [u8; 3]>,
    algorithms::count_digits::<TenBits>,
    algorithms::sort_keys::<TenBits>,
    algorithms::count_digits::<Superstitious>,
    algorithms::sort_keys::<Superstitious>,
    // No argument is this crate's own, so this one needs a name.
    pub sum_usize = algorithms::reduce::<Sum<usize>>,
}

#[derive(Clone, Copy, DeviceCopy)]
pub struct Sale {
    pub price: Option<u32>,
    pub is_paid: bool,
}

algorithms::sum!(pub Unpaid = |sale: Sale| -> u64 { sale.price.filter(|_| !sale.is_paid).unwrap_or(0).into() });
