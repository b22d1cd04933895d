//! The contract between a kernel's generated entry point and the host that launches it.

#![allow(missing_docs, reason = "most of this is public only for the macros and `cuferry`")]

mod checked;
mod def;
mod fingerprint;
mod generic;
mod report;
mod scope;

pub use checked::{Checked, is_data, is_view};
pub use def::{KernelDef, Safe, Signature, Unsafe};
pub use fingerprint::Fingerprint;
#[cfg(target_os = "cuda")]
pub(crate) use fingerprint::{mix, mix_text};
pub use generic::{GenericKernel, Listed, Part};
pub use report::{Details, MESSAGE_BYTES, Report, VALUE_MARK};
pub use scope::{
    AtomicSlice, CoreAtomic, Header, Packed, Scope, View, enter_without_header, foreign_slice,
    name_view,
};
pub(crate) use scope::{Start, span_of};
