//! `#[address_space]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, Ident, Result, Token, Type, Visibility};

use crate::check::Check;
use crate::compilation::{device_crate, features, stands_in_for_cuda_std};
use crate::cuda_std;
use crate::name::PtxName;
use crate::spelling::{last_name, shared_slice_element};

/// A static whose initializer may be missing, as a shared one's is.
pub struct Static {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    mutability: Option<Token![mut]>,
    pub ident: Ident,
    pub declared: Type,
    initial: Option<Expr>,
}

impl Static {
    /// Whether it is a well-formed shared static, with its attribute still on it.
    pub fn is_shared(&self) -> bool {
        let marks_it = |attribute: &Attribute| {
            attribute.path().segments.last().is_some_and(|last| last.ident == "address_space")
                && attribute.parse_args::<Ident>().is_ok_and(|space| space == "shared")
        };
        self.mutability.is_none() && self.initial.is_none() && self.attributes.iter().any(marks_it)
    }
}

impl Parse for Static {
    fn parse(input: ParseStream) -> Result<Self> {
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input
            .parse::<Token![static]>()
            .map_err(|error| Error::new(error.span(), "`#[address_space]` goes on a `static`"))?;
        let (mutability, ident) = (input.parse()?, input.parse()?);
        input.parse::<Token![:]>()?;
        let declared = input.parse()?;
        let initial = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Token![;]>()?;
        Ok(Self { attributes, visibility, mutability, ident, declared, initial })
    }
}

pub fn expand(space: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let space = syn::parse2::<Ident>(space.clone())
        .ok()
        .filter(|space| ["constant", "global", "shared"].iter().any(|known| space == known))
        .ok_or_else(|| Error::new_spanned(&space, "expected `constant`, `global` or `shared`"))?;
    if stands_in_for_cuda_std()
        && let Ok(plain) = syn::parse2(item.clone())
    {
        return cuda_std::symbol(&space, &plain);
    }
    let item: Static = syn::parse2(item)?;
    if let Some(keyword) = item.mutability {
        return Err(Error::new_spanned(
            keyword,
            "drop the `mut`: the static's own methods change it safely",
        ));
    }
    refuse_atomic_type(&item.declared)?;
    match space.to_string().as_str() {
        "constant" => host_visible(&space, quote!(Constant), item),
        "global" => host_visible(&space, quote!(Global), item),
        _ => shared(item),
    }
}

fn host_visible(space: &Ident, wrapper: TokenStream, item: Static) -> Result<TokenStream> {
    let device = device_crate();
    let Static { attributes, visibility, ident, declared, initial, .. } = item;
    let initial = initial
        .ok_or_else(|| Error::new_spanned(&declared, "this static needs an initial value"))?;
    let PtxName { text: name, path, claim } = PtxName::new(&ident, space == "global")?;
    let (wrapper, held, initial_type, initial) = match &declared {
        Type::Reference(reference) => {
            let element = shared_slice_element(reference)?;
            (quote!(Pointer), element, quote!(&[#element]), quote!(#initial))
        }
        _ => (wrapper, &declared, quote!(&#declared), quote!(&(#initial))),
    };
    let symbol_type = quote_spanned!(declared.span()=> #device::#wrapper<#held>);
    let writable = wrapper.to_string() == "Global";
    let check = if writable { Check::of_pod(0, held) } else { Check::of_data(0, held) };
    let checked = check.guard(&symbol_type);
    let features = features();
    let fingerprint = quote! {
        #device::__private::Fingerprint::new(#path).with::<#held, _>(::core::stringify!(#space #wrapper))
            .writable(#writable).built_with(#features)
    };

    Ok(quote! {
        #device::__place!(#space, #ident as #name,
            #(#attributes)*
            #visibility static #ident: #symbol_type = {
                #check
                #[allow(unused_parens)]
                const __CUFERRY_INITIAL: #initial_type = #initial;
                // SAFETY: the name, path and fingerprint are this static's.
                unsafe { <#checked>::new(#name, #path, #fingerprint, __CUFERRY_INITIAL) }
            };
        );
        #device::__fingerprint!(#name, #fingerprint);
        #claim
    })
}

fn shared(item: Static) -> Result<TokenStream> {
    let device = device_crate();
    let Static { attributes, visibility, ident, declared, initial, .. } = item;
    if let Some(initial) = initial {
        let cure = format!(
            "shared memory cannot be initialized: write `static {ident}: ..;`, and fill it in the kernel"
        );
        return Err(Error::new_spanned(initial, cure));
    }
    let symbol_type = quote_spanned!(declared.span()=> #device::Shared<#declared>);
    let check = Check::of_pod(0, &declared);
    let checked = check.guard(&symbol_type);
    Ok(quote! {
        #device::__place!(shared, #ident,
            #(#attributes)*
            #visibility static #ident: #symbol_type = {
                #check
                // SAFETY: the macro places it in shared memory.
                unsafe { <#checked>::new(::core::option::Option::Some(::core::stringify!(#ident))) }
            };
        );
    })
}

/// `AtomicU32` is a natural guess, and "not `Pod`" would be a poor answer to it.
fn refuse_atomic_type(declared: &Type) -> Result<()> {
    if let Type::Array(array) = declared {
        return refuse_atomic_type(&array.elem);
    }
    match last_name(declared).as_deref().and_then(|name| name.strip_prefix("Atomic")) {
        Some(number @ ("U32" | "I32" | "U64" | "I64" | "F32" | "F64")) => Err(Error::new_spanned(
            declared,
            format!(
                "write `{}`: a global or shared static already has `fetch_add` and the other atomics",
                number.to_lowercase()
            ),
        )),
        _ => Ok(()),
    }
}
