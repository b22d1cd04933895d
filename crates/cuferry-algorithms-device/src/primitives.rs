//! The instances that `cuferry-algorithms` brings along.

#![allow(unused_imports, reason = "it depends on the features")]

use crate::{Ascending, Extreme, Keep, Sum};

macro_rules! list {
    ($($number:ident $feature:literal)*) => {$(
        #[cfg(feature = $feature)]
        cuferry_device::instances! {
            #[cfg(feature = "reduce")] crate::reduce::<Sum<$number>>,
            #[cfg(feature = "reduce")] crate::reduce::<Extreme<$number, false>>,
            #[cfg(feature = "reduce")] crate::reduce::<Extreme<$number, true>>,
            #[cfg(feature = "scan")] crate::scan::<Sum<$number>>,
            #[cfg(feature = "select")] crate::select::<Keep<$number>>,
            #[cfg(any(feature = "sort", feature = "sort-pairs"))] crate::count_digits::<Ascending<$number>>,
            #[cfg(feature = "sort")] crate::sort_keys::<Ascending<$number>>,
            #[cfg(feature = "sort-pairs")] crate::sort_pairs::<Ascending<$number>, u32>,
            #[cfg(feature = "sort-pairs")] crate::sort_pairs::<Ascending<$number>, u64>,
        }
    )*};
}

list!(u8 "u8" i8 "i8" u16 "u16" i16 "i16" u32 "u32" i32 "i32" u64 "u64" i64 "i64" f32 "f32" f64 "f64");
