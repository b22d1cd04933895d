//! Takes the arguments whose types a device crate declares: values, and structs of buffers.

use cuferry_device::__private::{Accepts, Host, Packs};

use super::Argument;
use super::list::{ArgumentList, Value};
use crate::bytes;

pub enum Cuferry {}

impl Host for Cuferry {
    type List<'a> = ArgumentList<'a>;

    #[inline]
    fn pack_value<'a, T: Copy>(value: &'a T, list: &mut ArgumentList<'a>) {
        // The compiler leaves a zero-sized parameter out of the kernel's list.
        if size_of::<T>() > 0 {
            list.values.push(Value::Bytes(bytes::of_one(value)));
        }
    }
}

#[diagnostic::do_not_recommend]
impl<P, A: Argument<P>> Accepts<A, P> for Cuferry {
    #[inline]
    fn pack<'a>(argument: &'a A, list: &mut ArgumentList<'a>) {
        argument.pack(list);
    }
}

#[diagnostic::do_not_recommend]
impl<P, A: Packs<P, Cuferry>> Argument<P> for A {
    #[inline]
    fn pack<'a>(&'a self, list: &mut ArgumentList<'a>) {
        Packs::pack(self, list);
    }
}
