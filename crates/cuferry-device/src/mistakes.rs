//! Gives the natural wrong guesses, such as `for x in data`, an error that names the cure.
//!
//! Only a trait can carry a message for rustc. So each wrong use gets an impl that asks for one of
//! these traits, which no type has and no other crate can name. Such an impl never applies, so rustc
//! passes over it for a user's own method of the same name.

use core::ops::{self, Index};

use crate::{AtomicCell, Constant, Elements, Global, Input2d, Input3d, PerBlock, PerTile};
use crate::{
    InElements, OutElements, PerTile3d, Pointer, RowPerBlock, RowPerWarp, Shared, Walk, Zip,
};

/// Declares traits whose `Item` stays unknown, so that no second error follows from its use.
macro_rules! cures {
    ($($name:ident: $message:literal, $label:literal, $note:literal;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = $label, note = $note)]
        pub trait $name<Of = ()> {
            type Item;
        }
    )*};
}

cures! {
    CallForEachInstead: "a thread cannot loop over these elements or index them, because it owns only some",
        "call `for_each` instead",
        "write `data.for_each(|i, x| *x = ..)`; to write at any index, take a `Cells<T>`";
    CallForEachOnTheZip: "a thread cannot loop over these arrays or index them, because it visits only some elements",
        "call `for_each` instead",
        "write `a.zip(b).for_each(|i, (a, b)| ..)`";
    CallForEachOnTheTile: "a thread cannot loop over a `PerTile` or index it, because it owns only one patch",
        "call `for_each` instead",
        "write `tile.for_each(|x, y, value| *value = ..)`, or `tile.set(column, row, value)` within the patch";
    CallForEachOnTheTile3d: "a thread cannot loop over a `PerTile3d` or index it, because it owns only some elements",
        "call `for_each` instead",
        "write `tile.for_each(|x, y, z, value| *value = ..)`";
    CallGetMutInstead: "a thread cannot loop over a `PerBlock` or index it, because each block owns one element",
        "call `get_mut` instead",
        "write `if let Some(out) = results.get_mut() {{ *out = .. }}`";
    CallAtInstead: "a 2-D or 3-D input is read by its coordinates",
        "call `at` instead",
        "write `input.at(x, y)` or `input.at(x, y, z)`; `input.row(y)` is a slice of an `Input2d`";
    CallAtOrWithInstead: "a constant or global static has no `[]` and no iterator",
        "call `at` or `with` instead",
        "write `TABLE.at(i)` for one element, or `TABLE.with(|table| ..)` for all of them";
    CallSetOrFetchAddInstead: "other threads can reach this value, so an operator such as `+=` cannot change it",
        "call `fetch_add` or `set` instead",
        "write `cell.fetch_add(x)`, or `cell.set(cell.get() + x)` if no other thread uses it meanwhile";
}

/// With `IntoIterator`, or with the bound on `Self`, rustc would show its own message and not ours.
macro_rules! refuse_for {
    ($cure:ident, [$($generics:tt)*] $of:ty) => {
        #[doc(hidden)]
        impl<$($generics)*> Iterator for $of
        where
            (): $cure<Self>,
        {
            type Item = <() as $cure<Self>>::Item;

            fn next(&mut self) -> Option<Self::Item> {
                None
            }
        }
    };
}

macro_rules! refuse_loops_and_indices {
    ($($cure:ident: [$($generics:tt)*] $of:ty;)*) => {$(
        refuse_for!($cure, [$($generics)*] $of);
        refuse_for!($cure, [$($generics)*] &$of);

        // With the bound on the methods, they would hide a user's own. For a type that has a
        // lifetime rustc shows only the trait's name here, so the name gives the cure too.
        #[doc(hidden)]
        impl<$($generics)*> $of
        where
            Self: $cure,
        {
            pub fn iter(&self) {}

            pub fn iter_mut(&mut self) {}
        }

        // For `usize` only, because a user may implement `Index` for an index type of their own.
        #[doc(hidden)]
        impl<$($generics)*> Index<usize> for $of
        where
            Self: $cure,
        {
            type Output = <Self as $cure>::Item;

            fn index(&self, _: usize) -> &Self::Output {
                unreachable!()
            }
        }
    )*};
}

refuse_loops_and_indices! {
    CallForEachInstead: ['a, T] Elements<'a, T>;
    CallForEachInstead: ['a, T] InElements<'a, T>;
    CallForEachInstead: ['a, T] OutElements<'a, T>;
    CallForEachInstead: ['a, T] RowPerBlock<'a, T>;
    CallForEachInstead: ['a, T] RowPerWarp<'a, T>;
    CallForEachOnTheZip: [A, B] Zip<A, B>;
    CallForEachOnTheZip: [A] Walk<A>;
    CallForEachOnTheTile: ['a, T, const W: usize, const H: usize] PerTile<'a, T, W, H>;
    CallForEachOnTheTile3d: ['a, T, const D: usize] PerTile3d<'a, T, D>;
    CallGetMutInstead: ['a, T] PerBlock<'a, T>;
    CallAtInstead: ['a, T] Input2d<'a, T>;
    CallAtInstead: ['a, T] Input3d<'a, T>;
    CallAtOrWithInstead: [T, const N: usize] Constant<[T; N]>;
    CallAtOrWithInstead: [T, const N: usize] Global<[T; N]>;
    CallAtOrWithInstead: [T] Pointer<T>;
}

/// rustc shows the message only if the operand has the bound. `Add` and its kin get no such impl,
/// because theirs would then hide a user's own `add(&self)`.
macro_rules! refuse_updates {
    ($($operator:ident $method:ident),*) => {$(
        refuse_updates!($operator $method for AtomicCell, Global, Shared);
    )*};
    ($operator:ident $method:ident for $($of:ident),*) => {$(
        #[doc(hidden)]
        impl<T, Operand: CallSetOrFetchAddInstead> ops::$operator<Operand> for $of<T> {
            fn $method(&mut self, _: Operand) {}
        }
    )*};
}

refuse_updates!(
    AddAssign add_assign, SubAssign sub_assign, MulAssign mul_assign, DivAssign div_assign,
    RemAssign rem_assign, BitAndAssign bitand_assign, BitOrAssign bitor_assign,
    BitXorAssign bitxor_assign, ShlAssign shl_assign, ShrAssign shr_assign
);
