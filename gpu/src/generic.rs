//! One kernel for several types.
//!
//! PTX has no generics, so `instances!` lists the types that the module is to have a kernel for.

use cuferry_device::instances;
use cuferry_device::number::{self, Number};
use cuferry_device::prelude::*;

/// Multiplies every element by `factor`. Integers wrap. The host names it as `gpu::scale::<f32>`.
#[kernel]
pub fn scale<T: Number>(data: Elements<T>, factor: T) {
    data.for_each(|_, x| *x = number::wrapping_mul(*x, factor));
}

instances!(scale::<f32>, scale::<i32>);

/// A number that has a constant of its own, since a symbol cannot be generic.
pub trait HasStep: Number {
    /// The constant's value.
    fn step() -> Self;
}

/// [`modify_array`](crate::modify_array) for the other types.
#[kernel]
pub fn modify_any<T: HasStep>(data: Elements<T>) {
    data.for_each(|_, x| *x = number::wrapping_add(*x, T::step()));
}

/// Gives each type its constant, and an instance with a name of its own.
macro_rules! steps {
    ($($kernel:ident adds $step:ident: $number:ident,)*) => {$(
        #[doc = concat!("What [`", stringify!($kernel), "`] adds.")]
        #[address_space(constant)]
        pub static $step: $number = 1_u8 as $number;

        impl HasStep for $number {
            fn step() -> Self {
                $step.get()
            }
        }

        instances! {
            #[doc = concat!("[`modify_any`] for `", stringify!($number), "`.")]
            pub $kernel = modify_any::<$number>
        }
    )*};
}

steps! {
    modify_u8 adds STEP_U8: u8,
    modify_u32 adds STEP_U32: u32,
    modify_i64 adds STEP_I64: i64,
    modify_f32 adds STEP_F32: f32,
    modify_f64 adds STEP_F64: f64,
}
