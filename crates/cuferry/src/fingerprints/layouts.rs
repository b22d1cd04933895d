//! Compares two compilers' layouts of the same types.

use std::iter;
use std::mem::MaybeUninit;

use cuferry_device::__private::{Cure, Layouts, Record};

use crate::bytes;

/// The records of this program's layouts, as PTX would hold them.
pub fn records_of(layouts: &Layouts) -> Vec<u8> {
    // The samples are constants, whose padding is zeros in a program's file as it is in PTX.
    let mut records = vec![MaybeUninit::new(0); layouts.write_records(&mut [])];
    layouts.write_records(&mut records);
    bytes::frozen(&records).into_vec()
}

/// Names the innermost type that the two sides lay out differently, and the cure.
pub fn difference(mut ours: &[u8], mut theirs: &[u8]) -> Option<String> {
    let mut pairs = iter::from_fn(|| Some((Record::read(&mut ours)?, Record::read(&mut theirs)?)));
    let (Record { name, cure, .. }, other) =
        pairs.find(|(ours, theirs)| ours.contents != theirs.contents)?;
    let cure = match cure {
        Cure::ReprOfStruct => "give it `#[repr(C)]`",
        Cure::ReprOfEnum => "give it `#[repr(u8)]`, or the `repr` of another integer type",
        Cure::Replace => {
            "put a struct with `#[repr(C)]` or an enum with `#[repr(u8)]` in its place"
        }
    };
    // Otherwise the item has other types now, which is no matter of layout.
    (name == other.name).then(|| {
        format!(
            "`{name}` is laid out differently in the PTX\n  \
             help: {cure}, so that all compilers agree; if the type has changed, build the PTX again"
        )
    })
}
