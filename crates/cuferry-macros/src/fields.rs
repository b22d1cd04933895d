//! `#[derive(Parameter)]`, for a struct of views and values.
//!
//! For `struct Scene<'a>` it makes two things: the impl from which an entry point builds a `Scene`, and the
//! struct `SceneArgument`, which the host fills with buffers.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Data, DataStruct, DeriveInput, Error, Fields, GenericParam, Index, Result};

use crate::compilation::device_crate;
use crate::parameter::{Parameter, Setting};
use crate::spelling::without_lifetime;

pub fn expand(input: DeriveInput) -> Result<TokenStream> {
    let device = device_crate();
    let DeriveInput { vis: visibility, ident, generics, data, .. } = &input;
    let Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) = data else {
        return Err(Error::new(Span::call_site(), "`Parameter` is for a struct with named fields"));
    };
    let [lifetime] = Vec::from_iter(generics.lifetimes())[..] else {
        return Err(Error::new_spanned(
            ident,
            "a struct of views has one lifetime, which they all borrow for; one of values alone derives `DeviceCopy`",
        ));
    };
    let setting = Setting::new(false, generics);
    let others = Vec::from_iter(
        generics.params.iter().filter(|of| !matches!(of, GenericParam::Lifetime(_))),
    );
    let (arguments, predicates) = (&setting.generics, &generics.where_clause);
    let predicates = Vec::from_iter(predicates.iter().flat_map(|clause| &clause.predicates));

    let names = Vec::from_iter(fields.named.iter().map(|field| &field.ident));
    let parameters = (fields.named.iter().enumerate())
        .map(|(position, field)| {
            Parameter::new(
                position,
                "",
                &without_lifetime(&field.ty, &lifetime.lifetime)?,
                &setting,
            )
        })
        .collect::<Result<Vec<_>>>()?;
    let checks = parameters.iter().map(|parameter| &parameter.check);
    let descriptions = parameters.iter().map(|parameter| &parameter.describe);
    let handles = Vec::from_iter(parameters.iter().map(|parameter| &parameter.handle_type));
    let kinds = Vec::from_iter(parameters.iter().map(|parameter| {
        let field = &parameter.as_field;
        quote!(<#field as #device::__private::Parameter>)
    }));
    let raw = kinds.iter().rfold(quote!(__Rest), |rest, kind| quote!(#kind::Raw<#rest>));
    let positions = Vec::from_iter((0..names.len()).map(Index::from));
    let states = Vec::from_iter((0..names.len()).map(|i| format_ident!("state{i}")));
    let [scope, list, state] =
        ["scope", "list", "state"].map(|name| format_ident!("__cuferry_{name}"));

    let argument = format_ident!("{ident}Argument");
    let summary = format!(
        "What the host passes for a [`{ident}`]. Each field takes what a parameter of its type would."
    );
    let passed = Vec::from_iter((0..names.len()).map(|i| format_ident!("Field{i}")));
    let visibilities = fields.named.iter().map(|field| &field.vis);
    let docs = fields.named.iter().map(|field| {
        Vec::from_iter(field.attrs.iter().filter(|attribute| attribute.path().is_ident("doc")))
    });
    let handle = quote!(#ident<'static, #(#arguments),*>);

    Ok(quote! {
        #[doc = #summary]
        #[derive(Clone, Copy, Debug)]
        #[allow(dead_code, missing_docs)]
        #visibility struct #argument<#(#passed),*> {
            #(#(#docs)* #visibilities #names: #passed,)*
        }

        const _: () = {
            #(#checks)*

            // SAFETY: every item goes through the fields in their order.
            unsafe impl<#(#others),*> #device::__private::Parameter for #handle where #(#predicates,)* {
                type Borrowed<'__launch> = #ident<'__launch, #(#arguments),*>;
                type Raw<__Rest> = #raw;
                type State = (#(#kinds::State,)*);
                const SIGNATURE: #device::__private::Signature =
                    #device::__private::Signature::OF_FIELDS #(.named(::core::stringify!(#names)) #descriptions)*;

                #[inline(always)]
                fn take<__Rest>(#scope: &#device::__private::Scope, _: &'static str, #list: Self::Raw<__Rest>) -> (Self::State, __Rest) {
                    #(let (#states, #list) = #kinds::take(#scope, ::core::stringify!(#names), #list);)*
                    ((#(#states,)*), #list)
                }

                #[inline(always)]
                unsafe fn new(#state: &Self::State) -> Self::Borrowed<'_> {
                    // SAFETY: what the caller promises for the struct holds for each field.
                    unsafe { #ident { #(#names: #kinds::new(&#state.#positions)),* } }
                }

                #[inline(always)]
                unsafe fn finish(#state: &Self::State) {
                    // SAFETY: as in `new`.
                    unsafe { #(#kinds::finish(&#state.#positions);)* }
                }
            }

            // SAFETY: it packs the fields in that same order, each for its own type.
            unsafe impl<#(#others,)* #(#passed,)* __Host> #device::__private::Packs<#handle, __Host> for #argument<#(#passed),*>
            where
                #(#predicates,)*
                __Host: #(#device::__private::Accepts<#passed, #handles> +)* #device::__private::Host,
            {
                #[inline]
                fn pack<'__list>(&'__list self, #list: &mut __Host::List<'__list>) {
                    #(<__Host as #device::__private::Accepts<#passed, #handles>>::pack(&self.#names, #list);)*
                }
            }
        };
    })
}
