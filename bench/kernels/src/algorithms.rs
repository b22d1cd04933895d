//! The predicate of the `select` rows.

use bytemuck::{Pod, Zeroable};
use cuferry_algorithms_device::Predicate;

/// Keeps the numbers that have any of these bits: `HasBits(1)` keeps the odd ones.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct HasBits(pub u32);

impl Predicate for HasBits {
    type Element = u32;

    fn keeps(&self, element: u32) -> bool {
        element & self.0 != 0
    }
}

cuferry_device::instances!(cuferry_algorithms_device::select::<HasBits>);
