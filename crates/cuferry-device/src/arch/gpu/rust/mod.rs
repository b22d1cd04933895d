//! All that this crate knows of the insides of `core`, which hold for the versions of Rust that
//! `cuferry-build` lists as tested. The unstable features that it uses are listed in `lib.rs`.

#[cfg(cuferry_build)]
pub(super) mod panics;
pub(super) mod reflection;
