//! The two attributes as rust-cuda's `cuda_std` defines them, for crates that know us by that name.
//!
//! Such kernels take any `Copy` type and use `static mut`, so they get no typed handle and cannot run
//! on the CPU device. They keep rust-cuda's ABI exactly, so existing host code can launch them.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, Ident, ItemFn, ItemStatic, Result, StaticMutability, Type};

use crate::compilation::device_crate;
use crate::name::{PtxName, is_taken};
use crate::spelling::shared_slice_element;

pub fn kernel(function: &ItemFn, parameters: &[&Type]) -> Result<TokenStream> {
    let device = device_crate();
    let ident = &function.sig.ident;
    let PtxName { text: name, claim, .. } = PtxName::new(ident, false)?;

    let (mut raw, mut arguments) = (Vec::new(), Vec::new());
    for (position, declared) in parameters.iter().enumerate() {
        let [value, len] = ["value", "len"]
            .map(|part| format_ident!("{part}{position}", span = Span::mixed_site()));
        match declared {
            Type::Reference(reference)
                if reference.mutability.is_some() || matches!(*reference.elem, Type::Slice(_)) =>
            {
                let element = shared_slice_element(reference)?;
                raw.extend([quote!(#value: *const #element), quote!(#len: usize)]);
                arguments.push(quote!(#device::__private::foreign_slice(#value, #len)));
            }
            Type::Reference(_) | Type::Ptr(_) => {
                raw.push(quote!(#value: #declared));
                arguments.push(quote!(#value));
            }
            _ => {
                raw.push(quote!(#value: #device::__private::Packed<#declared>));
                arguments.push(quote!(#value.0));
            }
        }
    }

    let conditions = function.attrs.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    let mut function = function.clone();
    // The entry point takes the name.
    function.attrs.retain(|attribute| !names_the_symbol(attribute));
    Ok(quote! {
        #[allow(dead_code)]
        #function
        #(#conditions)*
        #[cfg(target_os = "cuda")]
        const _: () = {
            #device::__entry!(#name, fn __cuferry_entry(#(#raw),*) {
                // SAFETY: whoever launches an unsafe kernel vouches for its arguments.
                unsafe {
                    #device::__private::enter_without_header();
                    #ident(#(#arguments),*)
                }
            });
        };
        #claim
    })
}

fn names_the_symbol(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("no_mangle")
        || attribute.parse_args::<Ident>().is_ok_and(|inner| inner == "no_mangle")
}

pub fn symbol(space: &Ident, item: &ItemStatic) -> Result<TokenStream> {
    if space == "shared" && matches!(item.mutability, StaticMutability::None) {
        let cure = "shared memory ignores its initializer: write `static mut`, or leave the initializer out";
        return Err(Error::new_spanned(&item.ident, cure));
    }
    let (device, ident) = (device_crate(), &item.ident);
    // The host finds it by its name, so it cannot be given another.
    if space != "shared" && is_taken(&ident.to_string(), space == "global") {
        return Err(Error::new_spanned(
            ident,
            "the GPU's driver uses this name itself: rename this",
        ));
    }
    // `used` keeps a symbol that only the host touches.
    let keep = (space != "shared").then(|| quote!(#[used]));
    Ok(quote!(#device::__place!(#space, #ident, #keep #item);))
}
