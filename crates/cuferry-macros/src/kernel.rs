//! `#[kernel]`.
//!
//! The function is replaced by one of the same name that returns its typed handle. Inside that are
//! the original body and an entry point, which builds the views from raw arguments and calls it.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{
    Error, FnArg, GenericParam, Ident, ItemFn, Pat, Result, ReturnType, Safety, Type, Visibility,
};

use crate::compilation::{device_crate, features, stands_in_for_cuda_std};
use crate::name::PtxName;
use crate::options::Options;
use crate::parameter::Parameter;
use crate::{cuda_std, statements};

pub const NOT_GENERIC: &str = "a kernel cannot be generic, because PTX needs one entry for each type; \
    write a generic function, and call it from one small kernel for each type";

const MAX_PARAMETERS: usize = 16;

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let device = device_crate();
    let mut body: ItemFn = syn::parse2(item)?;
    let is_unsafe = matches!(body.sig.safety, Safety::Unsafe(_));
    if is_unsafe && stands_in_for_cuda_std() {
        return cuda_std::kernel(&body, &parameter_types(&body)?);
    }
    let Options { block, stack, is_fused } = Options::parse(options)?;
    let scope = Ident::new("scope", Span::mixed_site());
    let parameters = parameter_types(&body)?
        .into_iter()
        .enumerate()
        .map(|(position, declared)| {
            Parameter::new(position, &parameter_name(&body, position), declared, is_unsafe, &scope)
        })
        .collect::<Result<Vec<_>>>()?;

    let ident = body.sig.ident.clone();
    let PtxName { text: name, path, claim } = PtxName::new(&ident, false)?;
    let visibility = std::mem::replace(&mut body.vis, Visibility::Inherited);
    let mut attributes: Vec<_> =
        body.attrs.extract_if(.., |attribute| !attribute.path().is_ident("inline")).collect();
    attributes.iter_mut().for_each(|attribute| attribute.style = syn::AttrStyle::Outer);
    body.attrs.clear();
    // Only our entry point calls the body, and a panic could not leave an `extern "C"` one.
    body.sig.abi = None;
    for (input, parameter) in body.sig.inputs.iter_mut().zip(&parameters) {
        if let FnArg::Typed(typed) = input {
            *typed.ty = Type::Verbatim(parameter.check.guard(&typed.ty));
        }
    }
    statements::number(&mut body.block);
    let has_own_warning = attributes.iter().any(|attribute| attribute.path().is_ident("must_use"));
    let warning = format!(
        "this runs nothing: launch a kernel with `module.kernel({ident})?.launch(&stream, arguments)`"
    );
    let warning = (!has_own_warning).then(|| quote!(#[must_use = #warning]));

    let safety = if is_unsafe { quote!(Unsafe) } else { quote!(Safe) };
    let required_block = block.map_or(quote!(None), |shape| quote!(Some([#(#shape),*])));
    let (stack, features) = (stack.map(|bytes| quote!(.stack((#bytes) as usize))), features());
    let checks = parameters.iter().map(|parameter| &parameter.check);
    let handle_types = parameters.iter().map(|parameter| &parameter.handle_type);
    let descriptions = parameters.iter().map(|parameter| &parameter.describe);
    let raw =
        parameters.iter().flat_map(|parameter| &parameter.raw).map(|(name, of)| quote!(#name: #of));
    let arguments = parameters.iter().map(|parameter| &parameter.argument);
    let before = parameters.iter().map(|parameter| &parameter.before);
    let after = parameters.iter().map(|parameter| &parameter.after);
    let align = parameters.iter().find_map(|parameter| parameter.align.as_ref());

    Ok(quote! {
        #(#attributes)*
        #warning
        #visibility fn #ident() -> #device::KernelDef<(#(#handle_types,)*), #device::#safety> {
            #(#checks)*

            #[inline(always)]
            #body

            const __CUFERRY_SIGNATURE: #device::__private::Signature =
                #device::__private::Signature::new(#name, #path, ::core::stringify!(#safety), ::core::option::Option::#required_block)
                    #stack.fused(#is_fused).built_with(#features) #(#descriptions)*;

            #device::__fingerprint!(#name, __CUFERRY_SIGNATURE.fingerprint);
            #device::__entry!(#name, fn __cuferry_entry(#(#raw,)* header: #device::__private::Header) {
                // SAFETY: the host passes the arguments that the signature lists.
                unsafe {
                    let #scope = #device::__private::Scope::enter(header, &__CUFERRY_SIGNATURE) #align;
                    #(#before)*
                    #ident(#(#arguments),*);
                    #(#after)*
                }
            });

            // SAFETY: the types, the signature and the entry point all come from the one function.
            unsafe {
                #device::KernelDef::new(&__CUFERRY_SIGNATURE, #[cfg(not(target_os = "cuda"))] __cuferry_entry)
            }
        }
        #claim
    })
}

fn parameter_name(function: &ItemFn, position: usize) -> String {
    match &function.sig.inputs[position] {
        FnArg::Typed(typed) if let Pat::Ident(plain) = &*typed.pat => plain.ident.to_string(),
        _ => format!("argument {}", position + 1),
    }
}

/// Refuses what no kernel can be, and returns the types of the parameters.
fn parameter_types(function: &ItemFn) -> Result<Vec<&Type>> {
    let signature = &function.sig;
    if let Some(generic) = signature
        .generics
        .params
        .iter()
        .find(|generic| !matches!(generic, GenericParam::Lifetime(_)))
    {
        return Err(Error::new_spanned(generic, NOT_GENERIC));
    }
    if let ReturnType::Type(_, result) = &signature.output {
        return Err(Error::new_spanned(
            result,
            "a kernel returns nothing: write its results to a parameter",
        ));
    }
    if let Some(keyword) = signature.asyncness {
        return Err(Error::new_spanned(
            keyword,
            "a kernel cannot be `async`: its launch already is",
        ));
    }
    if let Some(extra) = signature.inputs.iter().nth(MAX_PARAMETERS) {
        return Err(Error::new_spanned(
            extra,
            "a kernel takes at most 16 parameters: group values in a `Pod` struct",
        ));
    }
    signature
        .inputs
        .iter()
        .map(|input| match input {
            FnArg::Typed(typed) => Ok(&*typed.ty),
            FnArg::Receiver(receiver) => {
                Err(Error::new_spanned(receiver, "a kernel is a free function"))
            }
        })
        .collect()
}
