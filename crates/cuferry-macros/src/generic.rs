//! `#[kernel]` on a function with type or constant parameters.
//!
//! PTX has no generics, so this makes no entry point: `instances!` makes one for each set of
//! arguments, perhaps in another crate. For `fn scale<T>`, it finds three things under one name:
//!
//! - The **trait** `ScaleKernel<T>`. Listing an instance implements it for `Listed`, and `scale::<T>`
//!   compiles only if that has been done.
//! - The **type** `dyn ScaleKernel<T>`, which holds the body and the types as a `GenericKernel`.
//! - The **macro** `ScaleKernel!`, which tells how many parameters and statics to write out.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Ident, ItemFn, Result, Stmt, Visibility, parse_quote};

use crate::compilation::device_crate;
use crate::kernel::{Kernel, must_use};
use crate::name::PtxName;
use crate::spelling::mentions;
use crate::statements;
use crate::symbol::Static;

/// Those that an instance must fix, which are all but the lifetimes.
pub fn parameters_of(function: &ItemFn) -> impl Iterator<Item = &GenericParam> {
    function.sig.generics.params.iter().filter(|of| !matches!(of, GenericParam::Lifetime(_)))
}

/// `TiledProductKernel` for `tiled_product`.
pub fn trait_of(kernel: &Ident) -> Ident {
    let capitalize = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let words: String = kernel.unraw().to_string().split('_').map(capitalize).collect();
    format_ident!("{words}Kernel", span = kernel.span())
}

pub fn expand(mut kernel: Kernel) -> Result<TokenStream> {
    let device = device_crate();
    let bounded = Vec::from_iter(parameters_of(&kernel.body).cloned());
    let (names, unbounded): (Vec<_>, Vec<_>) = bounded.iter().map(without_bounds).unzip();
    let shared = turn_statics_into_parameters(&mut kernel.body, &names);
    statements::number(&mut kernel.body.block);

    let Kernel { attributes, visibility, body, safety, .. } = &kernel;
    let (ident, trait_name) = (&body.sig.ident, trait_of(&body.sig.ident));
    let PtxName { text: name, path, claim } = PtxName::new(ident, false)?;
    let predicates = body.sig.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let predicates = quote!(#(#predicates,)*);
    let listing = quote!(#trait_name<#(#names),*>);
    let (warning, handle_types) = (must_use(ident, attributes), kernel.handle_types());
    let declaration = declare_trait(ident, visibility, &names, &unbounded);

    let (raw_names, raw_types): (Vec<_>, Vec<_>) = kernel.raw().cloned().unzip();
    let shared_types = Vec::from_iter(shared.iter().map(|item| item.declared.to_token_stream()));
    let shared_names = Vec::from_iter(
        (0..shared.len()).map(|i| format_ident!("shared{i}", span = Span::mixed_site())),
    );
    let parts = raw_types.iter().chain(&shared_types).enumerate().map(|(i, of)| {
        quote! {
            impl<#(#bounded),*> #device::__private::Part<#i> for dyn #listing where #predicates {
                type Type = #of;
            }
        }
    });
    let signature = kernel.signature(&name, &path);
    let call = kernel.call(quote!(#ident::<#(#names),*>), quote!(Self::SIGNATURE), &shared_names);

    let carrier = format_ident!("__cuferry_generic_{}", ident.unraw());
    let (raw_count, statics) =
        (raw_names.len(), Vec::from_iter(shared.iter().map(|item| &item.ident)));
    let allowance = (!shared.is_empty()).then(|| quote!(#[allow(non_snake_case)]));
    let is_public = matches!(visibility, Visibility::Public(_));
    // A macro can be seen from the whole crate at most, unless it is exported.
    let export = is_public.then(|| quote!(#[macro_export]));

    Ok(quote! {
        #(#attributes)*
        #warning
        #visibility fn #ident<#(#bounded),*>() -> #device::KernelDef<#handle_types, #device::#safety>
        where #predicates #device::Listed: #listing
        {
            // SAFETY: the trait gives an instance of this kernel, with these arguments.
            unsafe { <#device::Listed as #listing>::definition().with_types() }
        }

        #declaration
        #(#parts)*

        // SAFETY: the types, the signature and the body all come from the one function.
        unsafe impl<#(#bounded),*> #device::__private::GenericKernel for dyn #listing where #predicates {
            type Parameters = #handle_types;
            type Safety = #device::#safety;
            type Parts = (#(#raw_types,)* #(&'static #device::Shared<#shared_types>,)*);
            const SIGNATURE: #device::__private::Signature = #signature;

            #[inline(always)]
            unsafe fn run((#(#raw_names,)* #(#shared_names,)*): Self::Parts, header: #device::__private::Header) {
                // A parameter can hide a function, but not an outer constant or static of its name.
                #(#[allow(dead_code, non_snake_case)] fn #statics() {})*

                #[inline(always)]
                #allowance
                #body
                #call
            }
        }

        #[doc(hidden)]
        #[allow(non_local_definitions, unused_macros)]
        #export
        macro_rules! #carrier {
            ($device:ident $($instance:tt)*) => {
                ::$device::__private::instance! { #is_public #raw_count [#(#statics),*] $($instance)* }
            };
        }
        #[doc(hidden)]
        #[allow(unused_imports)]
        #visibility use #carrier as #trait_name;
        #claim
    })
}

fn declare_trait(
    kernel: &Ident,
    visibility: &Visibility,
    names: &[Ident],
    parameters: &[TokenStream],
) -> TokenStream {
    let (device, trait_name) = (device_crate(), trait_of(kernel));
    let arguments = Vec::from_iter(names.iter().map(|name| format!("{{{name}}}"))).join(", ");
    let instance = format!("{kernel}::<{arguments}>");
    let message = format!("the kernel `{instance}` is not listed, so it is in no PTX");
    let cure = format!("in the device crate, add `cuferry_device::instances!({instance});`");
    let bound =
        format!("generic code needs the bound `cuferry_device::Listed: {trait_name}<{arguments}>`");
    let summary = format!("The bound that says that an instance of `{kernel}` is listed.");
    quote! {
        #[doc = #summary]
        ///
        /// # Safety
        /// Only `instances!` may implement it.
        #[diagnostic::on_unimplemented(message = #message, label = "not listed", note = #cure, note = #bound)]
        #[allow(clippy::missing_safety_doc, reason = "clippy does not see the one above")]
        #visibility unsafe trait #trait_name<#(#parameters),*> {
            #[doc(hidden)]
            fn definition() -> #device::KernelDef<(), ()> where Self: ::core::marker::Sized;
        }
    }
}

/// A parameter's name, and its declaration with no bounds.
fn without_bounds(parameter: &GenericParam) -> (Ident, TokenStream) {
    match parameter {
        GenericParam::Const(constant) => (constant.ident.clone(), quote!(#constant)),
        GenericParam::Type(of) => (of.ident.clone(), of.ident.to_token_stream()),
        GenericParam::Lifetime(_) => unreachable!("`parameters_of` leaves lifetimes out"),
    }
}

/// Rust has no generic statics. So each instance declares the shared statics whose types depend on
/// `generics`, and the body gets references to them under the same names.
fn turn_statics_into_parameters(body: &mut ItemFn, generics: &[Ident]) -> Vec<Static> {
    let mut statics = Vec::new();
    body.block.stmts.retain(|statement| {
        let Stmt::Item(item) = statement else { return true };
        let found = syn::parse2::<Static>(item.to_token_stream())
            .ok()
            .filter(|item| item.is_shared() && mentions(item.declared.to_token_stream(), generics));
        found.map(|item| statics.push(item)).is_none()
    });
    let device = device_crate();
    for Static { ident, declared, .. } in &statics {
        body.sig.inputs.push(parse_quote!(#ident: &'static #device::Shared<#declared>));
    }
    statics
}
