//! Which host value goes with which kernel parameter in a pipeline.

use cuferry_device::{Elements, InElements, OutElements};

use super::arguments::{Argument, Arguments, StartsWithElements, for_each_tuple};
use super::list::{ArgumentList, Value};
use crate::backend::{ALIGNMENT, Address};
use crate::staging::Column;

/// What [`Kernel::pipeline`](crate::Kernel::pipeline) takes for a parameter of type `P`: any
/// [`Argument`], or ordinary host memory.
///
/// | `P` | Argument | It moves |
/// |---|---|---|
/// | `InElements<T>` | `&[T]`, `&Vec<T>` | up |
/// | `OutElements<T>` | `&mut [T]`, `&mut Vec<T>` | down |
/// | `Elements<T>` | `&mut [T]`, `&mut Vec<T>` | up and down |
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{P}`, which `{Self}` cannot be passed for in a pipeline",
    note = "pass `&[T]` for an `InElements<T>`, and `&mut [T]` for an `OutElements<T>` or an `Elements<T>`",
    note = "a kernel may read all of a `&[T]` parameter, so that cannot go in chunks: upload it, or make it an `InElements<T>`"
)]
pub trait PipelineArgument<P> {
    /// `Plan` cannot be named outside the crate, which seals the trait.
    #[doc(hidden)]
    fn add_to<'a>(argument: &'a mut Self, plan: &mut Plan<'a>);
}

/// A tuple with one [`PipelineArgument`] for each of the parameters `P`.
#[diagnostic::on_unimplemented(
    message = "the kernel takes `{P}`, but the arguments are `{Self}`",
    note = "pass a tuple with one argument for each parameter; a single one is written `(a,)`"
)]
pub trait PipelineArguments<P> {
    #[doc(hidden)]
    fn add_all_to<'a>(arguments: &'a mut Self, plan: &mut Plan<'a>);
}

/// A pipeline's arguments. The host slices are addresses, because many threads copy parts of them.
#[derive(Default)]
pub struct Plan<'a> {
    /// It has blanks for the host slices, which each chunk fills in.
    pub(super) list: ArgumentList<'a>,
    pub(super) columns: Vec<Column>,
    /// One for each column.
    pub(super) blanks: Vec<Blank>,
}

pub(super) struct Blank {
    /// Which of the list's values is the address.
    pub value: usize,
    pub position: usize,
    pub len: usize,
}

impl<'a> Plan<'a> {
    fn add_input<T: Copy>(&mut self, values: &'a [T]) {
        self.add_column::<T>(values.as_ptr() as Address, values.len(), [true, false]);
    }

    fn add_output<T: Copy>(&mut self, values: &'a mut [T], goes_up: bool) {
        self.add_column::<T>(values.as_mut_ptr() as Address, values.len(), [goes_up, true]);
    }

    fn add_column<T>(&mut self, host: Address, len: usize, [goes_up, comes_down]: [bool; 2]) {
        const { assert!(align_of::<T>() <= ALIGNMENT, "device memory is aligned to at most 256 bytes") };
        self.columns.push(Column { host, element_bytes: size_of::<T>(), goes_up, comes_down });
        self.blanks.push(Blank {
            value: self.list.values.len(),
            position: self.list.position,
            len,
        });
        self.list.values.extend([Value::Word(0), Value::Word(0)]);
    }
}

#[diagnostic::do_not_recommend]
impl<P, A: Argument<P>> PipelineArgument<P> for A {
    fn add_to<'a>(argument: &'a mut Self, plan: &mut Plan<'a>) {
        A::pack(argument, &mut plan.list);
    }
}

macro_rules! host_slices {
    ($($parameter:ident: $host:ty => $add:ident($($goes_up:literal)?);)*) => {$(
        impl<T: Copy> PipelineArgument<$parameter<'_, T>> for $host {
            fn add_to<'a>(values: &'a mut Self, plan: &mut Plan<'a>) {
                plan.$add::<T>(values, $($goes_up)?);
            }
        }
    )*};
}

host_slices! {
    InElements: &[T] => add_input();
    InElements: &Vec<T> => add_input();
    OutElements: &mut [T] => add_output(false);
    OutElements: &mut Vec<T> => add_output(false);
    Elements: &mut [T] => add_output(true);
    Elements: &mut Vec<T> => add_output(true);
}

/// A slice for the kernel's first parameter, and a tuple of its other arguments.
pub struct InPlace<'v, T, Others>(pub &'v mut [T], pub Others);

#[diagnostic::do_not_recommend]
impl<P: StartsWithElements, Others: Arguments<P::Rest>> PipelineArguments<P>
    for InPlace<'_, P::Element, Others>
{
    fn add_all_to<'a>(InPlace(values, others): &'a mut Self, plan: &mut Plan<'a>) {
        plan.list.position += 1;
        plan.add_output(values, true);
        others.pack_all(&mut plan.list);
    }
}

macro_rules! tuple {
    ($($argument:ident $parameter:ident)*) => {
        impl<$($parameter, $argument: PipelineArgument<$parameter>),*> PipelineArguments<($($parameter,)*)> for ($($argument,)*) {
            #[allow(non_snake_case, reason = "each value is named after its type")]
            fn add_all_to<'a>(($($argument,)*): &'a mut Self, plan: &mut Plan<'a>) {
                $(plan.list.position += 1; $argument::add_to($argument, plan);)*
            }
        }
    };
}

for_each_tuple!(tuple);
