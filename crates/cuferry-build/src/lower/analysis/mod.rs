//! What the passes ask about a module. Nothing here changes what the code does.

pub mod addresses;
pub mod bounds;
pub mod calls;
pub mod condition;
pub mod dominators;
pub mod facts;
pub mod linear;
pub mod loops;
pub mod low_bits;
pub mod paths;
pub mod pieces;
pub mod polynomial;
pub mod ranges;
pub mod sums;
