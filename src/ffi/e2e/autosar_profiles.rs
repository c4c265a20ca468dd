//! The AUTOSAR profiles. Each is an address, so a program links the code and the CRC table of only
//! those that it names.

use crate::autosar::{self, Profile};

/// One word, so that a program which copies it at load time stays valid as profiles change.
#[repr(transparent)]
pub struct nros_safety_profile(pub(crate) &'static Profile);

macro_rules! export_profiles {
    ($($symbol:ident = $profile:ident;)*) => {
        $(
            #[unsafe(no_mangle)]
            pub static $symbol: nros_safety_profile = nros_safety_profile(autosar::$profile);
        )*

        /// For the header: each symbol, and the constant that stands for its address.
        pub const EXPORTED: &[(&str, &str)] = &[$((stringify!($symbol), stringify!($profile))),*];
    };
}

export_profiles! {
    nros_safety_profile_01 = PROFILE_01;
    nros_safety_profile_02 = PROFILE_02;
    nros_safety_profile_04 = PROFILE_04;
    nros_safety_profile_04m = PROFILE_04M;
    nros_safety_profile_05 = PROFILE_05;
    nros_safety_profile_06 = PROFILE_06;
    nros_safety_profile_07 = PROFILE_07;
    nros_safety_profile_07m = PROFILE_07M;
    nros_safety_profile_08 = PROFILE_08;
    nros_safety_profile_08m = PROFILE_08M;
    nros_safety_profile_11 = PROFILE_11;
    nros_safety_profile_22 = PROFILE_22;
    nros_safety_profile_44 = PROFILE_44;
    nros_safety_profile_44m = PROFILE_44M;
    nros_safety_profile_vsomeip_05 = PROFILE_VSOMEIP_05;
    nros_safety_profile_vsomeip_crc32 = PROFILE_VSOMEIP_CRC32;
}
