//! How the standard library's types cross: `bool`, `char`, `NonZero`, `Option`, tuples and arrays.

use core::marker::PhantomData;
use core::mem::{MaybeUninit, offset_of};
use core::num::NonZero;

use super::{Crosses, Cure, Derived, DeviceCopy, Itself, Layout, Sample, offset_in, sample};

/// How a type crosses that is never `Pod`. `Parts` says how its parts do.
pub struct Standard<Parts>(PhantomData<Parts>);

/// How a `NonZero` crosses. It differs from [`Standard`] in that an `Option` of it is `Pod` already.
pub enum NonZeroInteger {}

macro_rules! scalars {
    ($($scalar:ty: $how:ty = $sample:expr),*) => {$(
        // SAFETY: it is a number, whose layout the language fixes.
        #[diagnostic::do_not_recommend]
        unsafe impl Crosses<$how> for $scalar {
            const LAYOUT: &'static Layout = &Layout::FIXED;
            const SAMPLE: MaybeUninit<Self> = MaybeUninit::new($sample);
        }
    )*};
    ($($integer:ty)*) => {
        scalars!($(NonZero<$integer>: NonZeroInteger = Self::MAX),*);
    };
}

scalars!(bool: Standard<()> = false, char: Standard<()> = ' ');
scalars!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Each line is for one way in which an element crosses that does not make the array `Pod`.
macro_rules! arrays {
    ($([$($generics:tt)*] $element_how:ty;)*) => {$(
        // SAFETY: an array holds nothing but its elements, one after another.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*, const N: usize> Crosses<Standard<[$element_how; 1]>> for [T; N] {
            const LAYOUT: &'static Layout = <T as Crosses<$element_how>>::LAYOUT;
            // SAFETY: the elements are only measured, as the array is.
            const SAMPLE: MaybeUninit<Self> = MaybeUninit::new([unsafe { sample::<T, $element_how>() }; N]);
        }
    )*};
}

arrays! {
    [T: DeviceCopy<Origin = Derived>] Itself;
    [T: Crosses<Standard<Parts>>, Parts] Standard<Parts>;
    [T: Crosses<NonZeroInteger>] NonZeroInteger;
}

macro_rules! options {
    ($([$($parts:ident)?] $value_how:ty;)*) => {$(
        // SAFETY: it holds only a `T` and a tag, and the layout has the place of one and the encoding of the other.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Crosses<$value_how>, $($parts)?> Crosses<Standard<Option<$value_how>>> for Option<T> {
            const LAYOUT: &'static Layout = &Layout::new::<Self>(
                "Option",
                Cure::Replace,
                &[("Some", {
                    // SAFETY: the value is only measured.
                    let some = Some(unsafe { sample::<T, $value_how>() });
                    // SAFETY: the field lies inside the value.
                    unsafe { offset_in(&some, some.as_ref().unwrap()) }
                })],
                const { &[T::LAYOUT] },
                const { &[Sample::of(&None::<T>)] },
            );
            const SAMPLE: MaybeUninit<Self> = MaybeUninit::new(None);
        }
    )*};
}

options! {
    [] Itself;
    [Parts] Standard<Parts>;
}

macro_rules! tuples {
    ([$($index:tt $field:ident $how:ident)*]) => {};
    ([$($done:tt)*] $index:tt $field:ident $how:ident $($more:tt)*) => {
        tuples!(@ $($done)* $index $field $how);
        tuples!([$($done)* $index $field $how] $($more)*);
    };
    (@ $($index:tt $field:ident $how:ident)*) => {
        // SAFETY: it holds only its fields, and the layout has the place of each.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($field: Crosses<$how>, $how),*> Crosses<Standard<($($how,)*)>> for ($($field,)*) {
            const LAYOUT: &'static Layout = &Layout::new::<Self>(
                "(..)",
                Cure::Replace,
                &[$((stringify!($index), offset_of!(Self, $index))),*],
                const { &[$($field::LAYOUT),*] },
                &[],
            );
            // SAFETY: the fields are only measured, as the tuple is.
            const SAMPLE: MaybeUninit<Self> = MaybeUninit::new(unsafe { ($(sample::<$field, $how>(),)*) });
        }
    };
}

tuples!([] 0 A HowA 1 B HowB 2 C HowC 3 D HowD 4 E HowE 5 F HowF 6 G HowG 7 H HowH 8 I HowI 9 J HowJ 10 K HowK 11 L HowL);
