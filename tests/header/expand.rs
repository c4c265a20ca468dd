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
            let words = words(&ty).expect("a state is `Opaque<WORDS, _>` or `Pinned<WORDS, _>`");
            parse_quote!(#(#attrs)* #[repr(C)] pub struct #ident { opaque: [u64; #words] })
        }
        other => parse_quote!(#[unsafe(no_mangle)] #other),
    }
}

fn words(state: &Type) -> Option<&GenericArgument> {
    let Type::Path(state) = state else { return None };
    let PathArguments::AngleBracketed(generics) = &state.path.segments[0].arguments else {
        return None;
    };
    generics.args.first()
}
