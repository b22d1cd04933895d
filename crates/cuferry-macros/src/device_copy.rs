//! `#[derive(DeviceCopy)]`.
//!
//! It describes the type's layout, for the host to compare. Each field's type is named there, and only one
//! that can cross has a layout, so that is also the check of the fields.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Fields, Result, Type, parse_quote};

use crate::compilation::device_crate;

pub fn expand(mut input: DeriveInput) -> Result<TokenStream> {
    let device = &device_crate();
    let shapes = shapes_of(&input)?;
    let is_enum = matches!(input.data, Data::Enum(_));
    let (name, is_generic) = (input.ident.clone(), !input.generics.params.is_empty());

    let samples = Vec::from_iter(shapes.iter().map(|(path, fields)| sample_of(path, fields)));
    let offsets = shapes.iter().flat_map(|(path, fields)| {
        fields.members().map(move |member| {
            let offset = if is_enum {
                let sample = sample_of(path, fields);
                quote!(match &(#sample) {
                    value @ #path { #member: field, .. } => #device::__private::offset_in(value, field),
                    _ => ::core::unreachable!(),
                })
            } else {
                quote!(::core::mem::offset_of!(Self, #member))
            };
            quote!((::core::stringify!(#path.#member), #offset))
        })
    });
    let parts = shapes.iter().flat_map(|(_, fields)| fields.iter()).map(layout_of);
    let variants = samples.iter().filter(|_| is_enum).map(|sample| match is_generic {
        true => quote!(#device::__private::Sample::bytes(&const { #device::__private::Sample::copy_of(#sample) })),
        false => quote!(#device::__private::Sample::of(&const { #sample })),
    });
    // A `repr` can change the width of a tag, and nothing else that could be measured.
    let reprs = input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr"));
    let reprs: String = reprs.map(|repr| repr.meta.to_token_stream().to_string()).collect();
    let reprs = reprs.replace(char::is_whitespace, "");
    let cure = if is_enum { quote!(ReprOfEnum) } else { quote!(ReprOfStruct) };
    let (first, title) = (&samples[0], format!("::{name}"));
    let (offsets, parts, variants) =
        (quote!(#(#offsets),*), quote!(#(#parts),*), quote!(#(#variants),*));

    input
        .generics
        .type_params_mut()
        .for_each(|of| of.bounds.push(parse_quote!(#device::DeviceCopy)));
    let (generics, arguments, predicates) = input.generics.split_for_impl();
    Ok(quote! {
        // SAFETY: each field's type crosses, and the layout lists every field and every variant. The samples
        // are only measured, and a field that is matched lies inside its value.
        #[automatically_derived]
        #[allow(unused_unsafe, unreachable_patterns)]
        unsafe impl #generics #device::DeviceCopy for #name #arguments #predicates {
            type Origin = #device::__private::Derived;
            const LAYOUT: &'static #device::__private::Layout = &unsafe {
                #device::__private::Layout::new::<Self>(
                    ::core::concat!(::core::module_path!(), #title),
                    #device::__private::Cure::#cure,
                    &[(#reprs, 0), #offsets],
                    const { &[#parts] },
                    &const { [#variants] },
                )
            };
            const SAMPLE: ::core::mem::MaybeUninit<Self> = ::core::mem::MaybeUninit::new(unsafe { #first });
        }
    })
}

/// The struct or each variant, as its path and its fields. There is at least one.
fn shapes_of(input: &DeriveInput) -> Result<Vec<(TokenStream, Fields)>> {
    if let Some(lifetime) = input.generics.lifetimes().next() {
        return Err(Error::new_spanned(
            lifetime,
            "a reference cannot be copied to the device; for a struct of a kernel's views, derive `Parameter`",
        ));
    }
    match &input.data {
        Data::Struct(data) => Ok(vec![(quote!(Self), data.fields.clone())]),
        Data::Enum(data) if !data.variants.is_empty() => {
            Ok(Vec::from_iter(data.variants.iter().map(|of| {
                let variant = &of.ident;
                (quote!(Self::#variant), of.fields.clone())
            })))
        }
        Data::Enum(_) => {
            Err(Error::new(Span::call_site(), "an enum with no variants has no value to copy"))
        }
        Data::Union(_) => Err(Error::new(
            Span::call_site(),
            "a union does not say which field it holds: use an enum",
        )),
    }
}

fn sample_of(path: &TokenStream, fields: &Fields) -> TokenStream {
    let (members, values) = (fields.members(), fields.iter().map(|field| value_of(&field.ty)));
    quote!(#path { #(#members: #values),* })
}

/// Arrays are taken apart here, because no trait covers an array of a type parameter.
fn value_of(of: &Type) -> TokenStream {
    match of {
        Type::Array(array) => {
            let (element, len) = (value_of(&array.elem), &array.len);
            quote!([#element; #len])
        }
        _ => measure("sample", of),
    }
}

fn layout_of(field: &Field) -> TokenStream {
    let mut element = &field.ty;
    while let Type::Array(array) = element {
        element = &array.elem;
    }
    measure("layout_of", element)
}

fn measure(function: &str, of: &Type) -> TokenStream {
    let (device, function) = (device_crate(), format_ident!("{function}"));
    quote_spanned!(of.span()=> #device::__private::#function::<#of, _>())
}
