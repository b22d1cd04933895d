//! The passes without which a GPU would not give Rust's answer.

pub mod address_spaces;
pub mod atomics;
pub mod barriers;
pub mod bulk_copies;
pub mod cells;
pub mod entries;
pub mod facts;
pub mod floats;
pub mod lines;
pub mod narrow_integers;
pub mod panics;
pub mod refusals;
pub mod rust_cuda;
pub mod sign_bits;
pub mod stack;
pub mod support;
pub mod tables;
pub mod variants;
pub mod wrapping;
