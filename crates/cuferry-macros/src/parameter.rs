//! Sorts a kernel's parameters by how they cross to the device.
//!
//! This goes by spelling, but safety does not rest on it: the generated code names a trait for each
//! kind, so a type that only looks like a view fails to compile.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, GenericArgument, Ident, PathArguments, Result, Type, parse_quote};

use crate::check::Check;
use crate::compilation::device_crate;

const CORE_ATOMICS: [&str; 4] = ["AtomicU32", "AtomicI32", "AtomicU64", "AtomicI64"];

/// What the kernel as a whole means for its parameters.
pub struct Setting {
    pub is_unsafe: bool,
    pub is_generic: bool,
    /// The variable that holds the thread's `Scope`.
    pub scope: Ident,
}

/// One parameter's share of each piece of generated code.
pub struct Parameter {
    /// The one place that fails if its type cannot cross to the device.
    pub check: Check,
    /// Its type in the kernel's handle.
    pub handle_type: TokenStream,
    /// The call that adds it to the kernel's `Signature`.
    pub describe: TokenStream,
    /// The entry point's parameters for it.
    pub raw: Vec<(Ident, TokenStream)>,
    /// The expression that the kernel's body receives.
    pub argument: TokenStream,
    /// For an `Elements`, the call that aligns the division to it.
    pub align: Option<TokenStream>,
    /// For a view, the statements before the body, which give it a scope and tell the race checker
    /// and the cost report its name, and the one after.
    pub before: Option<TokenStream>,
    pub after: Option<TokenStream>,
}

impl Parameter {
    pub fn new(position: usize, name: &str, declared: &Type, setting: &Setting) -> Result<Self> {
        let (device, scope) = (device_crate(), &setting.scope);
        // A constant cannot name a type parameter, and there the bounds are the check.
        let if_possible = |check| if setting.is_generic { Check::NONE } else { check };
        let raw = |part: &str| format_ident!("{part}{position}", span = Span::mixed_site());
        let at = declared.span();
        let plain = |check, describe, raw_type, argument| Self {
            check,
            handle_type: quote!(#declared),
            describe,
            raw: vec![(raw("value"), raw_type)],
            argument,
            align: None,
            before: None,
            after: None,
        };
        let view = |handle_type: TokenStream, view: TokenStream, extent: &[&str]| {
            let (address, extent) =
                (raw("address"), extent.iter().map(|part| raw(part)).collect::<Vec<_>>());
            let is_elements = last_name(declared).is_some_and(|name| name.ends_with("Elements"));
            let own_scope = raw("scope");
            let check = if_possible(Check::of_view(position, &view, at));
            let view = check.guard(&view);
            Self {
                check,
                handle_type,
                describe: quote_spanned!(at=> .view::<#view>()),
                argument: quote_spanned!(at=> <#view as #device::__private::View>::new(&#own_scope, #address, [#(#extent),*])),
                align: is_elements.then(|| quote_spanned!(at=> .aligned_to::<#view>(#address))),
                before: Some(quote_spanned! {at=>
                    let #own_scope = ::core::clone::Clone::clone(&#scope);
                    #device::__private::name_view::<#view>(#name, #address, [#(#extent),*]);
                }),
                after: Some(
                    quote_spanned!(at=> <#view as #device::__private::View>::finish(&#own_scope, #address, [#(#extent),*]);),
                ),
                raw: [(address, quote!(*mut u8))]
                    .into_iter()
                    .chain(extent.into_iter().map(|part| (part, quote!(usize))))
                    .collect(),
            }
        };
        let value = raw("value");

        match declared {
            Type::Group(inner) => Self::new(position, name, &inner.elem, setting),
            Type::Paren(inner) => Self::new(position, name, &inner.elem, setting),
            Type::Reference(reference) => {
                let element = shared_slice_element(reference)?;
                let (elements, ampersand) = (&reference.elem, &reference.and_token);
                let slice = quote_spanned!(at=> #ampersand 'static #elements);
                let is_atomic =
                    last_name(element).is_some_and(|name| CORE_ATOMICS.contains(&name.as_str()));
                let marker = if is_atomic {
                    quote!(#device::__private::AtomicSlice<#element>)
                } else {
                    slice.clone()
                };
                Ok(view(slice, marker, &["len"]))
            }
            Type::Ptr(_) if !setting.is_unsafe => Err(Error::new_spanned(
                declared,
                "only an `unsafe fn` kernel can take a raw pointer; a safe one takes `&[T]`, `Elements<T>` or `Cells<T>`",
            )),
            Type::Ptr(pointer) => {
                let (element, mutability) = (&pointer.elem, &pointer.mutability);
                let check = if_possible(Check::of_data(position, element));
                let (element, pointer) = (check.guard(element), check.guard(declared));
                let describe =
                    quote_spanned!(at=> .pointer::<#element>(::core::stringify!(#mutability)));
                Ok(plain(check, describe, pointer, quote!(#value)))
            }
            Type::ImplTrait(_) => Err(Error::new_spanned(
                declared,
                "an instance of a kernel must name its types: write `fn kernel<T: Trait>(value: T)`",
            )),
            _ => Ok(match extent_of_view(declared) {
                Some(extent) => {
                    let named = with_static_lifetime(declared);
                    view(quote!(#named), quote!(#named), extent)
                }
                _ => {
                    let check = if_possible(Check::of_data(position, declared));
                    let checked = check.guard(declared);
                    plain(
                        check,
                        quote_spanned!(at=> .value::<#checked>()),
                        quote!(#device::__private::Packed<#checked>),
                        quote!(#value.0),
                    )
                }
            }),
        }
    }
}

/// The lengths that follow a view's address, or `None` for a type that is not spelt like a view.
fn extent_of_view(declared: &Type) -> Option<&'static [&'static str]> {
    let Type::Path(path) = declared else { return None };
    let last = path.path.segments.last()?;
    match last.ident.to_string().as_str() {
        "Elements" | "Cells" | "PerBlock" | "DynamicShared" => Some(&["len"]),
        "PerTile" => Some(&["width", "height", "pitch"]),
        // With no element type, it is a struct of the user's that has one of the names below.
        _ if last.arguments.is_none() => None,
        "InElements" | "OutElements" => Some(&["len"]),
        "Input2d" | "RowPerBlock" | "RowPerWarp" => Some(&["width", "height", "pitch"]),
        "Input3d" | "PerTile3d" => Some(&["width", "height", "depth", "pitch", "layer_pitch"]),
        _ => None,
    }
}

/// The `T` of `&[T]`, which is the only reference that threads can share.
pub fn shared_slice_element(reference: &syn::TypeReference) -> Result<&Type> {
    let problem = match &*reference.elem {
        _ if reference.mutability.is_some() => {
            "every thread would get this same `&mut`; take `Elements<T>`, in which each element \
             belongs to one thread, or `Cells<T>` to write anywhere"
        }
        Type::Slice(slice) => return Ok(&slice.elem),
        _ => {
            "a reference to one value cannot cross to the device; use the value itself, or `&[T]` for a buffer"
        }
    };
    Err(Error::new_spanned(reference, problem))
}

/// `Elements` for `cuferry_device::Elements<f32>`.
pub fn last_name(of: &Type) -> Option<String> {
    match of {
        Type::Group(inner) => last_name(&inner.elem),
        Type::Path(path) => path.path.segments.last().map(|segment| segment.ident.to_string()),
        _ => None,
    }
}

/// `Elements<'static, T>` for `Elements<T>` or `Elements<'a, T>`: a name for the view outside the kernel.
fn with_static_lifetime(view: &Type) -> Type {
    let mut view = view.clone();
    if let Type::Path(path) = &mut view
        && let Some(last) = path.path.segments.last_mut()
        && let PathArguments::AngleBracketed(generics) = &mut last.arguments
    {
        let others = generics
            .args
            .iter()
            .filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)));
        generics.args = parse_quote!('static, #(#others),*);
    }
    view
}
