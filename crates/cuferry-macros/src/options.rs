//! What stands in the brackets of `#[kernel(..)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::{Expr, Result};

#[derive(Default)]
pub struct Options {
    /// Three `u32` expressions.
    pub block: Option<Vec<TokenStream>>,
    /// A number of bytes.
    pub stack: Option<Expr>,
    pub resident_blocks: Option<Expr>,
    pub is_fused: bool,
}

impl Options {
    pub fn parse(tokens: TokenStream) -> Result<Self> {
        let mut options = Self::default();
        let parser = syn::meta::parser(|option| {
            if option.path.is_ident("block") {
                options.block = Some(block_shape(&option)?);
            } else if option.path.is_ident("stack") {
                options.stack = Some(option.value()?.parse()?);
            } else if option.path.is_ident("resident_blocks") {
                options.resident_blocks = Some(option.value()?.parse()?);
            } else if option.path.is_ident("fused") {
                options.is_fused = true;
            } else {
                return Err(option.error(
                    "expected `block = 256`, `block = (16, 16)`, `fused`, `resident_blocks = 4` or `stack = 32 << 10`",
                ));
            }
            Ok(())
        });
        parser.parse2(tokens)?;
        Ok(options)
    }
}

fn block_shape(option: &ParseNestedMeta) -> Result<Vec<TokenStream>> {
    let sizes = match option.value()?.parse()? {
        Expr::Tuple(sizes) => sizes.elems.into_iter().collect(),
        size => vec![size],
    };
    if !(1..=3).contains(&sizes.len()) {
        return Err(option.error("a block has one to three dimensions"));
    }
    let sizes = sizes.iter().map(|size| quote!((#size) as u32));
    Ok(sizes.chain(std::iter::repeat(quote!(1))).take(3).collect())
}
