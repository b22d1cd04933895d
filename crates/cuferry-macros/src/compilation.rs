//! Facts about the crate being compiled. A procedural macro is told none, but it runs inside rustc,
//! and can read rustc's arguments.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

fn arguments() -> impl Iterator<Item = String> {
    std::env::args_os().filter_map(|argument| argument.into_string().ok())
}

/// The name that it has for `cuferry-device`. Each dependency is listed as `NAME=PATH`.
fn dependency_name() -> String {
    let renamed = arguments().find_map(|argument| {
        let (name, path) = argument.split_once('=')?;
        let is_ours =
            path.rsplit(std::path::is_separator).next()?.starts_with("libcuferry_device-");
        is_ours.then(|| name.rsplit(':').next().unwrap_or(name).to_owned())
    });
    renamed.unwrap_or_else(|| "cuferry_device".into())
}

pub fn device_crate_name() -> Ident {
    format_ident!("{}", dependency_name())
}

/// What `$crate` is to other macros.
pub fn device_crate() -> TokenStream {
    let name = device_crate_name();
    quote!(::#name)
}

/// Whether it was written for rust-cuda.
pub fn stands_in_for_cuda_std() -> bool {
    dependency_name() == "cuda_std"
}

/// Its Cargo features, as a slice of strings. Each is listed as `feature="NAME"`.
pub fn features() -> TokenStream {
    let features = arguments().filter_map(|argument| {
        Some(argument.strip_prefix("feature=\"")?.strip_suffix('"')?.to_owned())
    });
    quote!(&[#(#features),*])
}
