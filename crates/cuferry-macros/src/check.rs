//! Checks once that a type can cross to the device, so that a wrong one gets one error.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Type;

use crate::compilation::device_crate;

/// A constant that compiles only if the type can cross.
#[derive(Default)]
pub struct Check(Option<(Ident, TokenStream)>);

impl Check {
    /// Checks nothing.
    pub const NONE: Self = Self(None);

    /// For a type that must be able to cross. Checks in one scope need different `number`s.
    pub fn of_data(number: usize, of: &Type) -> Self {
        Self::new(number, quote!(crosses::<#of, _>()))
    }

    /// For one that must be valid whatever its bytes are.
    pub fn of_pod(number: usize, of: &Type) -> Self {
        Self::new(number, quote!(is_pod::<#of>()))
    }

    /// For a struct of views.
    pub fn of_fields(number: usize, of: &TokenStream) -> Self {
        Self::new(number, quote!(is_parameter::<#of>()))
    }

    fn new(number: usize, call: TokenStream) -> Self {
        Self(Some((format_ident!("__CUFERRY_CHECK_{number}"), call)))
    }

    /// Another name for `of`, whose uses rustc does not report on once the check has failed.
    pub fn guard(&self, of: &impl ToTokens) -> TokenStream {
        let (device, of) = (device_crate(), of.to_token_stream());
        let Some((name, _)) = &self.0 else { return of };
        // It covers the same source as `of`, so that other errors still point at the type.
        let spans: Vec<_> = of.clone().into_iter().map(|token| token.span()).collect();
        let start = located_at(quote!(#device::__private::Checked<), spans.first());
        let end = located_at(quote!(, #name>), spans.last());
        quote!(#start #of #end)
    }
}

fn located_at(tokens: TokenStream, at: Option<&Span>) -> TokenStream {
    let moved = tokens.into_iter().map(|mut token| {
        token.set_span(at.map_or(token.span(), |at| token.span().located_at(*at)));
        token
    });
    moved.collect()
}

impl ToTokens for Check {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (device, Some((name, call))) = (device_crate(), &self.0) else { return };
        tokens.extend(quote!(const #name: ::core::primitive::bool = #device::__private::#call;));
    }
}
