//! `instances!`, which gives a generic kernel its entry points.
//!
//! It takes two steps, since only the kernel's own macro knows its parameters: see `generic.rs`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, ExprPath, Ident, LitBool, LitInt, Path, PathArguments, Result, Token,
    Visibility,
};

use crate::compilation::{device_crate, device_crate_name, features};
use crate::generic::trait_of;
use crate::kernel::must_use;
use crate::name::PtxName;

/// `scale::<f32>`, or `pub scale_floats = scale::<f32>`.
struct Instance {
    attributes: Vec<Attribute>,
    own_name: Option<(Visibility, Ident)>,
    /// The kernel's path, without its arguments.
    kernel: Path,
    arguments: Vec<TokenStream>,
}

impl Parse for Instance {
    fn parse(input: ParseStream) -> Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?;
        let mut own_name = None;
        if input.peek(Token![pub]) || input.peek2(Token![=]) {
            own_name = Some((input.parse()?, input.parse()?));
            input.parse::<Token![=]>()?;
        }
        let mut kernel = input.parse::<ExprPath>()?.path;
        let last = kernel.segments.last_mut().map(|last| std::mem::take(&mut last.arguments));
        let Some(PathArguments::AngleBracketed(list)) = last else {
            return Err(Error::new_spanned(kernel, "name the arguments, as in `scale::<f32>`"));
        };
        let arguments = list.args.iter().map(ToTokens::to_token_stream).collect();
        Ok(Self { attributes, own_name, kernel, arguments })
    }
}

impl Instance {
    fn kernel_name(&self) -> &Ident {
        &self.kernel.segments.last().expect("a path has a segment").ident
    }

    /// The kernel's trait and macro, which lie beside it.
    fn trait_path(&self) -> Path {
        let mut path = self.kernel.clone();
        path.segments.last_mut().expect("a path has a segment").ident =
            trait_of(self.kernel_name());
        path
    }

    /// `scale::<[f32; 4]>`, however the tokens were spaced.
    fn spelling(&self) -> String {
        let arguments = Vec::from_iter(self.arguments.iter().map(TokenStream::to_string));
        let text = arguments.join(",").replace(char::is_whitespace, "");
        format!("{}::<{}>", self.kernel_name().unraw(), text.replace(',', ", ").replace(';', "; "))
    }
}

/// The first step hands each instance to its kernel's macro.
pub fn expand_list(list: TokenStream) -> Result<TokenStream> {
    let device = device_crate_name();
    let instances = Punctuated::<Instance, Token![,]>::parse_terminated.parse2(list)?;
    let calls = instances.iter().map(|instance| {
        let (Instance { attributes, own_name, kernel, arguments }, carrier) =
            (instance, instance.trait_path());
        let (conditions, others): (Vec<_>, Vec<_>) =
            attributes.iter().partition(|attribute| attribute.path().is_ident("cfg"));
        let own_name = own_name.as_ref().map(|(visibility, name)| quote!(#visibility #name =));
        quote! {
            #(#conditions)*
            #carrier! { #device #(#others)* #own_name #kernel::<#(#arguments),*> }
        }
    });
    Ok(calls.collect())
}

/// The second step gets whether the kernel is `pub`, the number of its raw parameters, the names of its
/// statics, and the instance.
pub fn expand_one(input: ParseStream) -> Result<TokenStream> {
    let is_public = input.parse::<LitBool>()?.value;
    let raw_count = input.parse::<LitInt>()?.base10_parse()?;
    let statics;
    syn::bracketed!(statics in input);
    let statics = Vec::from_iter(Punctuated::<Ident, Token![,]>::parse_terminated(&statics)?);
    let instance: Instance = input.parse()?;

    let device = device_crate();
    let Instance { attributes, own_name, kernel, arguments } = &instance;
    // rustc would complain only where another crate uses the instance.
    if let (Some((Visibility::Public(_), ident)), false) = (own_name, is_public) {
        let cure = format!(
            "`{}` must be `pub` too; it may lie in a private module",
            instance.kernel_name()
        );
        return Err(Error::new_spanned(ident, cure));
    }
    let (trait_path, spelling) = (instance.trait_path(), instance.spelling());
    let listing = quote!(#trait_path<#(#arguments),*>);
    let (name, title) = match own_name {
        Some((_, ident)) => (PtxName::new(ident, false)?, ident.unraw().to_string()),
        None => (PtxName::of_instance(instance.kernel_name(), arguments)?, spelling.clone()),
    };
    let definition = define(&listing, &name, [&title, &spelling], raw_count, &statics);
    let claim = &name.claim;

    Ok(match own_name {
        Some((visibility, ident)) => {
            let warning = must_use(ident, attributes);
            let generic = quote!(<dyn #listing as #device::__private::GenericKernel>);
            quote! {
                #(#attributes)*
                #warning
                #visibility fn #ident() -> #device::KernelDef<#generic::Parameters, #generic::Safety> {
                    // The list names the kernel, so that counts as used.
                    #[allow(unused_imports)]
                    use #kernel as _;
                    #definition
                }
                #claim
            }
        }
        None => quote! {
            #(#attributes)*
            // SAFETY: the definition is made from this kernel and these arguments.
            unsafe impl #listing for #device::Listed {
                fn definition() -> #device::KernelDef<(), ()> {
                    let _ = #kernel::<#(#arguments),*>;
                    #definition
                }
            }
            #claim
        },
    })
}

/// The entry point and the statics, and then an expression for the `KernelDef`.
fn define(
    listing: &TokenStream,
    PtxName { text: name, path, .. }: &PtxName,
    [title, spelling]: [&str; 2],
    raw_count: usize,
    statics: &[Ident],
) -> TokenStream {
    let (device, features) = (device_crate(), features());
    let generic = quote!(<__CuferryKernel as #device::__private::GenericKernel>);
    let part = |i: usize| quote!(<__CuferryKernel as #device::__private::Part<#i>>::Type);
    let raw =
        Vec::from_iter((0..raw_count).map(|i| format_ident!("raw{i}", span = Span::mixed_site())));
    let raw_types = (0..raw_count).map(part);
    let shared_types = (raw_count..raw_count + statics.len()).map(part);
    quote! {
        type __CuferryKernel = dyn #listing;
        const __CUFERRY_SIGNATURE: #device::__private::Signature =
            #generic::SIGNATURE.instance(#name, #path, #title, #spelling).built_with(#features);

        #device::__fingerprint!(#name, __CUFERRY_SIGNATURE.fingerprint);
        #device::__entry!(#name, fn __cuferry_entry(#(#raw: #raw_types,)* header: #device::__private::Header) {
            #(#[#device::address_space(shared)] static #statics: #shared_types;)*
            // SAFETY: this is an entry point, and the host passes the arguments that the signature lists.
            unsafe { #generic::run((#(#raw,)* #(#device::__private::in_generic_space(&#statics),)*), header) }
        });

        // SAFETY: the signature and the entry point come from one instance, as do the types.
        unsafe {
            #device::KernelDef::new(&__CUFERRY_SIGNATURE, #[cfg(not(target_os = "cuda"))] __cuferry_entry)
        }
    }
}
