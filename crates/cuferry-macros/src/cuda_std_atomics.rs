//! Writes out `cuda_std::atomic::mid`, whose names `macro_rules!` cannot put together.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

const TYPES: [&str; 6] = ["u32", "u64", "i32", "i64", "f32", "f64"];
const UPDATES: [&str; 8] = ["add", "sub", "and", "or", "xor", "min", "max", "exch"];

pub fn expand() -> TokenStream {
    let scopes = [
        ("block", quote!(Some(Reach::Block))),
        ("device", quote!(Some(Reach::Device))),
        ("system", quote!(None)),
    ];
    let all = scopes.iter().flat_map(|(scope, reach)| TYPES.map(|of| functions(of, scope, reach)));
    all.flatten().collect()
}

fn functions(of: &str, scope: &str, reach: &TokenStream) -> Vec<TokenStream> {
    let ((kind, bits), number) = (of.split_at(1), format_ident!("{of}"));
    // A float is updated as its bits.
    let atomic = format_ident!("Atomic{}{bits}", if kind == "i" { "I" } else { "U" });
    let function = |name: String, signature: TokenStream, body: TokenStream| {
        let name = format_ident!("atomic_{name}_{scope}");
        quote! {
            /// As on `core`'s atomics.
            ///
            /// # Safety
            /// `ptr` is valid and aligned, and any other access at the same time is atomic in the same scope.
            #[inline(always)]
            pub unsafe fn #name #signature {
                // SAFETY: the caller vouches for the pointer.
                let cell = unsafe { core::sync::atomic::#atomic::from_ptr(ptr.cast()) };
                #body
            }
        }
    };

    let mut all = vec![function(
        format!("compare_and_swap_{of}"),
        quote!((ptr: *mut #number, current: #number, new: #number, ordering: Ordering) -> #number),
        quote! {
            let (current, new) = (bytemuck::cast(current), bytemuck::cast(new));
            let (Ok(old) | Err(old)) = cell.compare_exchange(current, new, ordering, for_load(ordering));
            bytemuck::cast(old)
        },
    )];
    let signature = quote!((ptr: *mut #number, ordering: Ordering, val: #number));
    for update in UPDATES {
        let add = format_ident!("add_{of}");
        let method =
            if update == "exch" { format_ident!("swap") } else { format_ident!("fetch_{update}") };
        let body = match (kind, update) {
            ("f", "min" | "max") => continue,
            ("f", "add") => quote!(#add(cell, ordering, val, #reach)),
            ("f", "sub") => quote!(#add(cell, ordering, -val, #reach)),
            _ => quote!(bytemuck::cast(cell.#method(bytemuck::cast(val), ordering))),
        };
        all.push(function(format!("fetch_{update}_{of}"), quote!(#signature -> #number), body));
    }
    if kind == "u" {
        let of_load = quote!((ptr: *mut #number, ordering: Ordering) -> #number);
        all.push(function(format!("load_{bits}"), of_load, quote!(cell.load(ordering))));
        all.push(function(format!("store_{bits}"), signature, quote!(cell.store(val, ordering))));
    }
    all
}
