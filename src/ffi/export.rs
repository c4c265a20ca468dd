//! What every exported item repeats, stated once. src/headers shows cbindgen the same items.

/// Exports items to C, in the order of the header.
///
/// - `fn name(…) { … }` gives `nros_safety_result`. Its body is a `Result<(), Error>`.
/// - `type name = Opaque<Value, Words<N>, Kind<K>>` is N `uint64_t` that hold a value with tag K.
///   `Pinned` is the same for a value that something points into, so that a copy must be refused.
/// - Any other item keeps its name as its symbol.
macro_rules! export {
    () => {};
    ($(#[$doc:meta])* fn $name:ident $parameters:tt $body:block $($rest:tt)*) => {
        $(#[$doc])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name $parameters -> nros_safety_result {
            // SAFETY: the header's contract, which is all that a body relies on unless it says more.
            call(|| unsafe { $body })
        }
        export!($($rest)*);
    };
    (
        $(#[$doc:meta])*
        type $name:ident = $placing:ident<$value:ty, Words<$words:literal>, Kind<$kind:literal>>;
        $($rest:tt)*
    ) => {
        $(#[$doc])*
        #[repr(C)]
        pub struct $name([u64; $words]);

        impl state::State for $name {
            type Value = $value;
            const TAG: u32 = state::FAMILY | $kind;
            const PLACING: state::Placing = state::Placing::$placing;
        }
        impl state::Taken for state::Kind<$kind> {}
        const _: () = assert!(state::fits::<state::Tagged<$value>, $name>());
        export!($($rest)*);
    };
    ($item:item $($rest:tt)*) => {
        #[unsafe(no_mangle)]
        $item
        export!($($rest)*);
    };
}

pub(super) use export;
