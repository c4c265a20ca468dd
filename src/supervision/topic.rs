//! A channel's name.

use crate::error::require;
use crate::explain::until_nul;
use crate::{Error, copy_prefix};

/// A channel's name: up to 255 bytes of UTF-8, held in place as a C string.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Topic([u8; Self::MAX_LEN + 1]);

impl Topic {
    /// The most bytes in a name.
    pub const MAX_LEN: usize = 255;
    /// No name.
    pub const EMPTY: Self = Self([0; _]);

    /// Copies `name`.
    pub fn new(name: &str) -> Result<Self, Error> {
        require(
            name.len() <= Self::MAX_LEN && name.bytes().all(|byte| byte != 0),
            Error::BadTopic,
        )?;
        let mut topic = Self::EMPTY;
        copy_prefix(&mut topic.0, name.as_bytes());
        Ok(topic)
    }

    /// Whether bytes that C may have written are still a topic.
    #[cfg(feature = "ffi")]
    pub(crate) fn is_well_formed(&self) -> bool {
        self.0[Self::MAX_LEN] == 0 && (self.0[0] == 0 || !self.as_str().is_empty())
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        until_nul(&self.0)
    }
}

impl core::fmt::Debug for Topic {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        self.as_str().fmt(formatter)
    }
}
