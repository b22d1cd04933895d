//! The names that items have in PTX.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Ident, Result};

/// With an item of one of these names, the driver refuses the whole module.
const UNLOADABLE: [&str; 4] = ["A7", "function_name", "inlined_at", "vprintf"];

/// The driver's compiler calls whole kinds of memory by these names, also with `_RO` at the end. If a
/// global has one, its address is silently added to every access to that kind of memory.
const KINDS_OF_MEMORY: [&str; 5] = ["FRAME", "GENERIC", "GLOBAL", "LOCAL", "SMEM"];

/// Whether the driver has a use of its own for the name. `is_global` is for a static in that space.
pub fn is_taken(name: &str, is_global: bool) -> bool {
    UNLOADABLE.contains(&name)
        || is_global && KINDS_OF_MEMORY.contains(&name.strip_suffix("_RO").unwrap_or(name))
}

pub struct PtxName {
    pub text: String,
    /// An expression for the item's Rust path.
    pub path: TokenStream,
    /// An item that clashes with any other of this name in the crate.
    pub claim: TokenStream,
}

impl PtxName {
    pub fn new(ident: &Ident, is_global: bool) -> Result<Self> {
        let text = ident.unraw().to_string();
        if !text.is_ascii() {
            return Err(Error::new(ident.span(), "PTX names are ASCII: rename this"));
        }
        if text == "WARP_SZ" {
            return Err(Error::new(ident.span(), "PTX reserves the name `WARP_SZ`: rename this"));
        }
        let (path, claim) = (path_to(&text), claim(&text, ident.span()));
        // No Rust name has a `$`, so this one is free.
        let text = if is_taken(&text, is_global) { text + "$" } else { text };
        Ok(Self { text, path, claim })
    }

    /// `product$f32$16` for `product::<f32, 16>`, which a profiler can show as it is.
    pub fn of_instance(kernel: &Ident, arguments: &[TokenStream]) -> Result<Self> {
        let words = |argument: &TokenStream| {
            let text = argument.to_string().replace('-', " minus ");
            let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            Vec::from_iter(words.filter(|word| !word.is_empty())).join("_")
        };
        let arguments = Vec::from_iter(arguments.iter().map(words)).join("$");
        let text = format!("{}${arguments}", kernel.unraw());
        if !text.is_ascii() {
            let cure = "PTX names are ASCII: name this instance, as in `pub name = kernel::<T>`";
            return Err(Error::new(kernel.span(), cure));
        }
        let claim = claim(&text.replace('$', "__"), kernel.span());
        Ok(Self { path: path_to(&text), text, claim })
    }
}

fn path_to(name: &str) -> TokenStream {
    quote!(::core::concat!(::core::module_path!(), "::", #name))
}

/// Exported macros all live at the crate's root, so rustc reports a clash with both places. Its error
/// for two equal symbols shows only one.
fn claim(name: &str, at: Span) -> TokenStream {
    let claim = format_ident!("the_ptx_name_{name}", span = at);
    quote! {
        #[doc(hidden)]
        #[allow(non_local_definitions)]
        #[macro_export]
        macro_rules! #claim { () => {}; }
    }
}
