//! Launching kernels.

mod apply;
mod arguments;
mod coverage;
mod dimensions;
mod guards;
mod kernel;
mod launcher;
mod list;
mod matrices;
mod shape;
mod stack;

pub use arguments::{Argument, Arguments, SharedLen};
pub use dimensions::Dimensions;
pub use kernel::Kernel;
pub use shape::Shape;
