//! Sorts a kernel's parameters by how they cross to the device.
//!
//! This goes by spelling, but safety does not rest on it: the generated code names a trait for each
//! kind, so a type that only looks like a view fails to compile.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, GenericArgument, GenericParam, Generics, Ident, Result, Type, TypePtr};

use crate::check::Check;
use crate::compilation::device_crate;
use crate::spelling::{arguments_of, extent_of_view, last_name, mentions};
use crate::spelling::{shared_slice_element, static_slice, with_static_lifetime};

const CORE_ATOMICS: [&str; 4] = ["AtomicU32", "AtomicI32", "AtomicU64", "AtomicI64"];

/// The entry point's parameters for a struct of views. `cuferry-device` says why, in `launch/parameter.rs`.
const SLOTS: usize = 48;

/// What the kernel or the struct as a whole means for its parameters.
pub struct Setting {
    pub is_unsafe: bool,
    /// Its type and constant parameters.
    pub generics: Vec<Ident>,
    /// The variable that holds the thread's `Scope`.
    pub scope: Ident,
}

impl Setting {
    pub fn new(is_unsafe: bool, generics: &Generics) -> Self {
        let generics = generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Type(of) => Some(of.ident.clone()),
            GenericParam::Const(constant) => Some(constant.ident.clone()),
            GenericParam::Lifetime(_) => None,
        });
        Self {
            is_unsafe,
            generics: generics.collect(),
            scope: Ident::new("scope", Span::mixed_site()),
        }
    }

    /// A constant cannot name a type parameter, and there the bounds are the check.
    fn if_possible(&self, check: Check) -> Check {
        if self.generics.is_empty() { check } else { Check::NONE }
    }
}

/// One parameter's share of each piece of generated code.
#[derive(Default)]
pub struct Parameter {
    /// The one place that fails if its type cannot cross to the device.
    pub check: Check,
    /// Its type in the kernel's handle.
    pub handle_type: TokenStream,
    /// The call that adds it to the kernel's `Signature`.
    pub describe: TokenStream,
    /// What stands for it as a field of a struct of views.
    pub as_field: TokenStream,
    /// The entry point's parameters for it.
    pub raw: Vec<(Ident, TokenStream)>,
    /// The expression that the kernel's body receives.
    pub argument: TokenStream,
    /// For an `Elements`, the call that aligns the division to it.
    pub align: Option<TokenStream>,
    /// The statements before the body, which give each view a scope and tell the race checker and the cost
    /// report its name, and those after it.
    pub before: TokenStream,
    pub after: TokenStream,
}

/// A parameter as it was written.
struct Declared<'a> {
    position: usize,
    name: &'a str,
    of: &'a Type,
    setting: &'a Setting,
}

impl Parameter {
    pub fn new(position: usize, name: &str, of: &Type, setting: &Setting) -> Result<Self> {
        let (device, declared) = (device_crate(), Declared { position, name, of, setting });
        match of {
            Type::Group(inner) => Self::new(position, name, &inner.elem, setting),
            Type::Paren(inner) => Self::new(position, name, &inner.elem, setting),
            Type::Reference(reference) => {
                let (element, slice) = (shared_slice_element(reference)?, static_slice(reference));
                Ok(if last_name(element).is_some_and(|name| CORE_ATOMICS.contains(&&*name)) {
                    let atomics = quote!(#device::__private::AtomicSlice<#element>);
                    Self { handle_type: slice, ..declared.view(atomics, Check::NONE, &["len"]) }
                } else {
                    declared.view(slice, Check::of_data(position, element), &["len"])
                })
            }
            Type::Ptr(_) if !setting.is_unsafe => Err(Error::new_spanned(
                of,
                "only an `unsafe fn` kernel can take a raw pointer; a safe one takes `&[T]`, `Elements<T>` or `Cells<T>`",
            )),
            Type::Ptr(pointer) => Ok(declared.pointer(pointer)),
            Type::ImplTrait(_) => Err(Error::new_spanned(
                of,
                "an instance of a kernel must name its types: write `fn kernel<T: Trait>(value: T)`",
            )),
            _ => declared.named(),
        }
    }
}

impl Declared<'_> {
    fn raw(&self, part: &str) -> Ident {
        format_ident!("{part}{}", self.position, span = Span::mixed_site())
    }

    /// For any type but a reference or a pointer.
    fn named(&self) -> Result<Parameter> {
        let (name, arguments) = (last_name(self.of).unwrap_or_default(), arguments_of(self.of));
        let element = arguments.iter().find_map(|argument| match argument {
            GenericArgument::Type(element) => Some(element),
            _ => None,
        });
        let outside = with_static_lifetime(self.of).into_token_stream();
        Ok(match (extent_of_view(&name), element) {
            (Some(extent), Some(element)) => {
                let takes_any_data = name == "Elements" || name.starts_with("In");
                let check = if takes_any_data { Check::of_data } else { Check::of_pod };
                self.view(outside, check(self.position, element), extent)
            }
            (_, Some(Type::Reference(reference))) if name == "Option" => {
                let check = Check::of_data(self.position, shared_slice_element(reference)?);
                let slice = static_slice(reference);
                self.view(quote!(::core::option::Option<#slice>), check, &["len", "is_some"])
            }
            _ if matches!(arguments.first(), Some(GenericArgument::Lifetime(_))) => {
                self.fields(outside)
            }
            _ => self.value(),
        })
    }

    fn value(&self) -> Parameter {
        let (device, of, value) = (device_crate(), self.of, self.raw("value"));
        let check = self.setting.if_possible(Check::of_data(self.position, of));
        let (checked, name) = (check.guard(of), last_name(of).unwrap_or_default());
        let is_number = name
            .strip_prefix(['u', 'i', 'f'])
            .is_some_and(|bits| bits == "size" || bits.parse::<u8>().is_ok());
        let handle_type = if !is_number && !mentions(of.to_token_stream(), &self.setting.generics) {
            quote!(#device::__private::InHandle<#of, {
                #[allow(unused_imports)]
                use #device::__private::Otherwise as _;
                #device::__private::Probe::<#of>::IS_DEVICE_COPY
            }>)
        } else if name == "Option" || matches!(of, Type::Tuple(_)) {
            quote!(#device::ByValue<#of>)
        } else {
            quote!(#of)
        };
        Parameter {
            check,
            handle_type,
            describe: quote_spanned!(of.span()=> .value::<#checked, _>()),
            as_field: quote!(#device::__private::ValueField<#checked>),
            argument: quote!(#value.0),
            raw: vec![(value, quote!(#device::__private::Packed<#checked>))],
            ..Parameter::default()
        }
    }

    fn pointer(&self, pointer: &TypePtr) -> Parameter {
        let (value, mutability) = (self.raw("value"), &pointer.mutability);
        let check = self.setting.if_possible(Check::of_pod(self.position, &pointer.elem));
        let element = check.guard(&pointer.elem);
        Parameter {
            handle_type: pointer.to_token_stream(),
            describe: quote_spanned!(self.of.span()=> .pointer::<#element>(::core::stringify!(#mutability))),
            argument: quote!(#value),
            raw: vec![(value, check.guard(pointer))],
            check,
            ..Parameter::default()
        }
    }

    /// `extent` names the lengths that follow the view's address.
    fn view(&self, handle_type: TokenStream, check: Check, extent: &[&str]) -> Parameter {
        let (device, at, name, scope) =
            (device_crate(), self.of.span(), self.name, &self.setting.scope);
        let (address, own_scope) = (self.raw("address"), self.raw("scope"));
        let extent = Vec::from_iter(extent.iter().map(|part| self.raw(part)));
        let is_elements = last_name(self.of).is_some_and(|name| name.ends_with("Elements"));
        let check = self.setting.if_possible(check);
        let view = check.guard(&handle_type);
        Parameter {
            check,
            handle_type,
            describe: quote_spanned!(at=> .view::<#view, _>()),
            as_field: quote!(#device::__private::ViewField<#view>),
            argument: quote_spanned!(at=> <#view as #device::__private::View>::new(&#own_scope, #address, [#(#extent),*])),
            align: is_elements.then(|| quote_spanned!(at=> .aligned_to::<#view>(#address))),
            before: quote_spanned! {at=>
                let #own_scope = ::core::clone::Clone::clone(&#scope);
                #device::__private::name_view::<#view>(#name, #address, [#(#extent),*]);
            },
            after: quote_spanned!(at=> <#view as #device::__private::View>::finish(&#own_scope, #address, [#(#extent),*]);),
            raw: [(address, quote!(*mut u8))]
                .into_iter()
                .chain(extent.into_iter().map(|part| (part, quote!(usize))))
                .collect(),
        }
    }

    /// For a struct of views and values.
    fn fields(&self, handle_type: TokenStream) -> Parameter {
        let (device, name, scope, state) =
            (device_crate(), self.name, &self.setting.scope, self.raw("state"));
        let check = self.setting.if_possible(Check::of_fields(self.position, &handle_type));
        let checked = check.guard(&handle_type);
        let kind = quote!(<#checked as #device::__private::Parameter>);
        let slot = |i: usize| {
            (
                self.raw(&format!("slot{i}_of")),
                quote!(<#kind::Raw<()> as #device::__private::Part<#i>>::Type),
            )
        };
        let raw = Vec::from_iter((0..SLOTS).map(slot));
        let list = raw.iter().rfold(
            quote!(#device::__private::End::END),
            |rest, (slot, _)| quote!(#device::__private::List::of(#slot, #rest)),
        );
        Parameter {
            check,
            handle_type,
            describe: quote!(.fields::<#checked>()),
            raw,
            argument: quote!(#kind::new(&#state)),
            align: None,
            before: quote!(let (#state, ()) = #kind::take::<()>(&#scope, #name, #list);),
            after: quote!(#kind::finish(&#state);),
            as_field: checked,
        }
    }
}
