//! A configuration that has been checked against its profile, with the defaults filled in.

use super::method::MethodWord;
use super::profiles::{DataId, Layout, Spec};
use super::{Config, DataIdMode, MessageType, Method, Profile};
use crate::Error;
use crate::error::require;

/// Places count from the frame's start.
#[derive(Debug)]
pub(super) struct Channel {
    pub profile: &'static Profile,
    /// The data ID list, or the data ID in little-endian order.
    pub data_ids: [u8; 16],
    /// The header's first byte.
    pub offset: u32,
    pub min_len: u32,
    pub max_len: u32,
    pub method: MethodWord,
    pub counter_nibble: u16,
    pub data_id_nibble: u16,
    pub data_id_mode: DataIdMode,
    pub crc_inversion: u8,
}

impl Channel {
    #[inline(always)]
    pub fn data_id(&self) -> u32 {
        let [a, b, c, d, ..] = self.data_ids;
        u32::from_le_bytes([a, b, c, d])
    }

    pub fn set_method(&mut self, method: Method) -> Result<(), Error> {
        require(self.profile.layout.has_method, Error::NotAMethodProfile)?;
        self.method = MethodWord::new(method)?;
        Ok(())
    }
}

pub(super) fn resolve<S: Spec>(config: &Config) -> Result<Channel, Error> {
    let layout = const { &S::LAYOUT };
    let data_ids = data_ids(layout, config)?;
    let (min_len, max_len) = lengths(layout, config)?;
    let [offset, counter_nibble, data_id_nibble] = places(layout, config, max_len)?;
    check_counter_settings(layout, config)?;
    let is_1_or_11 = matches!(layout.data_id, DataId::Before { .. });
    require(is_1_or_11 || !config.invert_crc, Error::BadInvertCrc)?;
    if !layout.has_method {
        require(config.method.source_id == 0, Error::BadSourceId)?;
        require(config.method.message_type == MessageType::Request, Error::BadMessageType)?;
    }
    Ok(Channel {
        profile: config.profile,
        data_ids,
        offset,
        min_len,
        max_len,
        method: MethodWord::new(config.method)?,
        counter_nibble: counter_nibble as u16,
        data_id_nibble: data_id_nibble as u16,
        data_id_mode: config.data_id_mode,
        crc_inversion: if config.invert_crc { 0xff } else { 0 },
    })
}

#[inline(always)]
fn data_ids(layout: &Layout, config: &Config) -> Result<[u8; 16], Error> {
    let widest = match (layout.data_id, config.data_id_mode) {
        (DataId::Before { .. }, DataIdMode::Nibble) => 0xfff,
        (DataId::Before { every_mode: true }, _) => 0xffff,
        (_, DataIdMode::Alt | DataIdMode::Low | DataIdMode::Nibble) => {
            return Err(Error::BadDataIdMode);
        }
        (DataId::Sent, _) => u32::MAX,
        (DataId::Listed, _) => 0,
        _ => 0xffff,
    };
    require(config.data_id <= widest, Error::BadDataId)?;
    if matches!(layout.data_id, DataId::Listed) {
        return Ok(config.data_id_list);
    }
    require(u128::from_ne_bytes(config.data_id_list) == 0, Error::BadDataIdList)?;
    Ok(u128::from(config.data_id).to_le_bytes())
}

#[inline(always)]
fn lengths(layout: &Layout, config: &Config) -> Result<(u32, u32), Error> {
    let Config { min_len, max_len, .. } = *config;
    let fixed = layout.has_fixed_length();
    let max_len = match max_len {
        0 if fixed => min_len,
        0 => layout.longest,
        _ => max_len,
    };
    let shortest = layout.header_len() + usize::from(layout.has_nibbles());
    require((shortest..=layout.longest).contains(&max_len), Error::BadMaxLen)?;
    let min_len = if fixed && min_len == 0 { max_len } else { min_len };
    require(if fixed { min_len == max_len } else { min_len <= max_len }, Error::BadMinLen)?;
    Ok((min_len as u32, max_len as u32))
}

/// The header's byte, and the nibbles of the counter and the data ID.
#[inline(always)]
fn places(layout: &Layout, config: &Config, max_len: u32) -> Result<[u32; 3], Error> {
    let offset = config.offset_bits / 8;
    let end = offset + layout.header_len() as u32 + u32::from(layout.has_nibbles());
    require(config.offset_bits.is_multiple_of(8) && end <= max_len, Error::BadOffsetBits)?;

    let (crc_bits, counter_bits, data_id_bits) =
        (config.crc_offset_bits, config.counter_offset_bits, config.data_id_nibble_offset_bits);
    if crc_bits | counter_bits | data_id_bits == 0 {
        return Ok([offset, 2 * offset + 2, 2 * offset + 3]);
    }
    if !matches!(layout.data_id, DataId::Before { .. }) {
        require(crc_bits == 0, Error::BadCrcOffsetBits)?;
        require(counter_bits == 0, Error::BadCounterOffsetBits)?;
        return Err(Error::BadDataIdNibbleOffsetBits);
    }

    let crc = offset + crc_bits / 8;
    require(crc_bits.is_multiple_of(8) && crc < max_len, Error::BadCrcOffsetBits)?;
    let free_nibble = |bits: u32, otherwise| {
        let nibble = 2 * offset + bits / 4;
        require(bits.is_multiple_of(4) && nibble / 2 < max_len && nibble / 2 != crc, otherwise)
            .map(|()| nibble)
    };
    let counter = free_nibble(counter_bits, Error::BadCounterOffsetBits)?;
    if config.data_id_mode != DataIdMode::Nibble {
        return Ok([crc, counter, counter]);
    }
    let data_id = free_nibble(data_id_bits, Error::BadDataIdNibbleOffsetBits)?;
    require(data_id != counter, Error::BadDataIdNibbleOffsetBits)?;
    Ok([crc, counter, data_id])
}

#[inline(always)]
fn check_counter_settings(layout: &Layout, config: &Config) -> Result<(), Error> {
    require(config.max_delta_counter <= layout.top_counter(), Error::BadMaxDeltaCounter)?;
    let most_idle = if layout.synchronizes { layout.top_counter() } else { 0 };
    require(
        u32::from(config.max_no_new_or_repeated_data) <= most_idle,
        Error::BadMaxNoNewOrRepeatedData,
    )?;
    require(layout.synchronizes || config.sync_counter_init == 0, Error::BadSyncCounterInit)?;
    require(layout.synchronizes || !config.before_release_4_2, Error::BadBeforeRelease42)
}
