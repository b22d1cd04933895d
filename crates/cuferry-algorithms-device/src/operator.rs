//! What a reduction or a scan computes.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use cuferry_device::DeviceCopy;
use cuferry_device::number::{self, Number};

use crate::words;

/// A way to combine two values. It must be associative: `(a b) c` equals `a (b c)`.
pub trait Operator: 'static {
    /// What it combines.
    type Value: Pod;

    /// Whether `a b` equals `b a`. Saying so can make a reduction faster.
    const IS_COMMUTATIVE: bool = false;

    /// The value that changes nothing on either side, as 0 does in a sum.
    fn identity() -> Self::Value;

    /// `earlier` stands for elements that lie before those of `later`.
    fn combine(earlier: Self::Value, later: Self::Value) -> Self::Value;
}

/// Maps each element to a value, which an operator then combines. Every [`Operator`] is one that maps
/// nothing.
pub trait Reduction: 'static {
    /// What the array holds.
    type Element: DeviceCopy;
    /// What combines the values.
    type Operator: Operator;

    /// The value of the element at `index`.
    fn map(index: usize, element: Self::Element) -> <Self::Operator as Operator>::Value;
}

impl<O: Operator> Reduction for O {
    type Element = O::Value;
    type Operator = O;

    #[inline(always)]
    fn map(_: usize, element: O::Value) -> O::Value {
        element
    }
}

/// Addition. Integers wrap.
pub struct Sum<T>(PhantomData<T>);

impl<T: Number> Operator for Sum<T> {
    type Value = T;
    const IS_COMMUTATIVE: bool = true;

    /// Adding `0.0` would turn `-0.0` into `0.0`.
    #[inline(always)]
    fn identity() -> T {
        number::cast(-0.0_f32)
    }

    #[inline(always)]
    fn combine(earlier: T, later: T) -> T {
        number::wrapping_add(earlier, later)
    }
}

/// Declares a [`Reduction`] that maps each element to a number and adds those up, and lists its kernel.
///
/// ```
/// # use cuferry_device::prelude::*;
/// #[derive(Clone, Copy, DeviceCopy)]
/// pub struct Order {
///     price: f64,
///     is_paid: bool,
/// }
///
/// // The host calls `cuferry_algorithms::reduce::<Unpaid>(&stream, &module, &orders)?`.
/// cuferry_algorithms_device::sum!(pub Unpaid = |order: Order| -> f64 { if order.is_paid { 0.0 } else { order.price } });
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! sum {
    ($(#[$attribute:meta])* $visibility:vis $name:ident = |$element:ident: $from:ty| -> $to:ty $map:block) => {
        $(#[$attribute])*
        $visibility enum $name {}

        impl $crate::Reduction for $name {
            type Element = $from;
            type Operator = $crate::Sum<$to>;

            #[inline(always)]
            fn map(_: usize, $element: $from) -> $to $map
        }

        $crate::__private::instances!($crate::reduce::<$name>);
    };
}

/// Finds the first of the smallest elements, or of the largest. Any number wins over a NaN.
pub struct Extreme<T, const IS_MAXIMUM: bool>(PhantomData<T>);

/// An element and its index. The element is kept as words, since padding would not be `Pod`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Found {
    index: u64,
    element: [u32; 2],
}

impl Found {
    const NOWHERE: u64 = u64::MAX;

    #[inline(always)]
    fn new<T: Number>(index: u64, element: T) -> Self {
        let mut found = Self { index, element: [0; 2] };
        words::split(element, |i, word| found.element[i] = word);
        found
    }

    #[inline(always)]
    fn element<T: Number>(self) -> T {
        words::join(|i| self.element[i])
    }

    /// The index and the element, unless the array was empty.
    pub fn get<T: Number>(self) -> Option<(usize, T)> {
        (self.index != Self::NOWHERE).then(|| (self.index as usize, self.element()))
    }
}

#[inline(always)]
fn is_nan<T: Number>(x: T) -> bool {
    x.partial_cmp(&x).is_none()
}

impl<T: Number, const IS_MAXIMUM: bool> Reduction for Extreme<T, IS_MAXIMUM> {
    type Element = T;
    type Operator = Better<T, IS_MAXIMUM>;

    #[inline(always)]
    fn map(index: usize, element: T) -> Found {
        Found::new(index as u64, element)
    }
}

/// The operator of an [`Extreme`].
pub struct Better<T, const IS_MAXIMUM: bool>(PhantomData<T>);

impl<T: Number, const IS_MAXIMUM: bool> Operator for Better<T, IS_MAXIMUM> {
    type Value = Found;
    const IS_COMMUTATIVE: bool = true;

    /// The worst element that `T` has, at an index that loses every tie.
    #[inline(always)]
    fn identity() -> Found {
        let nan: T = number::cast(f32::NAN);
        let worst_number = if IS_MAXIMUM { number::lowest() } else { number::highest() };
        Found::new(Found::NOWHERE, if is_nan(nan) { nan } else { worst_number })
    }

    #[inline(always)]
    fn combine(a: Found, b: Found) -> Found {
        // `&` and `|` work out both sides, which is cheaper than a branch.
        let beats =
            |x: T, y: T| (if IS_MAXIMUM { x > y } else { x < y }) | (is_nan(y) & !is_nan(x));
        let (x, y) = (a.element(), b.element());
        if beats(y, x) | (!beats(x, y) & (b.index < a.index)) { b } else { a }
    }
}
