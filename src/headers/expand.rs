//! Shows cbindgen, which expands no macros, the declarations that `export!` makes.

use quote::ToTokens;
use syn::{GenericArgument, Item, ItemType, PathArguments, Type, Visibility, parse_quote};

/// The items of all these files, as one source.
pub fn expand(sources: impl Iterator<Item = String>) -> String {
    let items = sources.flat_map(|source| syn::parse_file(&source).unwrap().items);
    items.flat_map(expand_item).map(|item| item.to_token_stream().to_string() + "\n").collect()
}

fn expand_item(item: Item) -> Vec<Item> {
    match item {
        Item::Macro(call) if call.mac.path.is_ident("export") => {
            let inside: syn::File = call.mac.parse_body().unwrap();
            inside.items.into_iter().map(exported).collect()
        }
        other => vec![other],
    }
}

fn exported(item: Item) -> Item {
    match item {
        Item::Fn(syn::ItemFn { attrs, vis: Visibility::Inherited, sig, .. }) => {
            parse_quote!(#(#attrs)* #[unsafe(no_mangle)] pub extern "C" #sig -> nros_safety_result {})
        }
        Item::Type(ItemType { attrs, ident, ty, .. }) => {
            let Some(GenericArgument::Type(words)) = argument(&ty, 1) else {
                panic!("{ident} has no `Words`")
            };
            let words = argument(words, 0);
            parse_quote!(#(#attrs)* #[repr(C)] pub struct #ident { opaque: [u64; #words] })
        }
        other => parse_quote!(#[unsafe(no_mangle)] #other),
    }
}

fn argument(generic: &Type, index: usize) -> Option<&GenericArgument> {
    let Type::Path(generic) = generic else { return None };
    let PathArguments::AngleBracketed(list) = &generic.path.segments[0].arguments else {
        return None;
    };
    list.args.get(index)
}
