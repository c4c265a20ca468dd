//! Enums whose number, name and meaning are stated once, for Rust, the C API and its header.

macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        pub enum $enum:ident: $int:ident {
            $($(#[$mark:meta])* $(@$feature:literal)? $variant:ident = $value:literal, $name:literal, $meaning:literal;)*
        }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$attribute])*
        #[repr($int)]
        pub enum $enum {
            $($(#[cfg(feature = $feature)])? #[doc = $meaning] $(#[$mark])* $variant = $value,)*
        }

        impl $enum {
            /// Every value, in numeric order.
            pub const ALL: &'static [Self] = &[$($(#[cfg(feature = $feature)])? Self::$variant),*];

            /// The value that has this number in the C API.
            pub const fn from_number(number: $int) -> Option<Self> {
                match number {
                    $($(#[cfg(feature = $feature)])? $value => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The name, in snake case.
            pub const fn name(self) -> &'static str {
                match self {
                    $($(#[cfg(feature = $feature)])? Self::$variant => $name,)*
                }
            }

            /// What the value means, as a sentence.
            pub const fn meaning(self) -> &'static str {
                match self {
                    $($(#[cfg(feature = $feature)])? Self::$variant => $meaning,)*
                }
            }
        }

        #[cfg(feature = "ffi")]
        impl $crate::named::CNamed for $enum {
            fn c_name(self) -> *const core::ffi::c_char {
                match self {
                    $($(#[cfg(feature = $feature)])? Self::$variant => concat!($name, "\0").as_ptr().cast(),)*
                }
            }

            fn c_meaning(self) -> *const core::ffi::c_char {
                match self {
                    $($(#[cfg(feature = $feature)])? Self::$variant => concat!($meaning, "\0").as_ptr().cast(),)*
                }
            }
        }
    };
}

pub(crate) use named_enum;

/// The name and the meaning as static C strings.
#[cfg(feature = "ffi")]
pub(crate) trait CNamed: Copy {
    fn c_name(self) -> *const core::ffi::c_char;
    fn c_meaning(self) -> *const core::ffi::c_char;
}
