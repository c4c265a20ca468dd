//! Whether a configuration can work with its profile.

use super::engine::Placement;
use super::layout::{DataId, Layout, Spec};
use super::{Config, DataIdMode, MessageType};
use crate::Error;
use crate::error::require;

pub(super) fn check<S: Spec>(config: &Config) -> Result<(), Error> {
    let layout = const { &S::LAYOUT };
    check_data_id(layout, config)?;
    let (min_len, max_len) = Placement::lengths(layout, config);
    require((layout.shortest()..=layout.longest).contains(&max_len), Error::BadMaxLen)?;
    let fits = if layout.has_fixed_length() { min_len == max_len } else { min_len <= max_len };
    require(fits, Error::BadMinLen)?;
    check_places(layout, config, max_len as u32)?;
    check_counter_settings(layout, config)?;
    let is_1_or_11 = matches!(layout.data_id, DataId::Before { .. });
    require(is_1_or_11 || !config.invert_crc, Error::BadInvertCrc)?;
    if !layout.has_method {
        require(config.method.source_id == 0, Error::BadSourceId)?;
        require(config.method.message_type == MessageType::Request, Error::BadMessageType)?;
    }
    config.method.check()
}

#[inline(always)]
fn check_data_id(layout: &Layout, config: &Config) -> Result<(), Error> {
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
    let has_list = u128::from_ne_bytes(config.data_id_list) != 0;
    require(matches!(layout.data_id, DataId::Listed) || !has_list, Error::BadDataIdList)
}

#[inline(always)]
fn check_places(layout: &Layout, config: &Config, max_len: u32) -> Result<(), Error> {
    let offset = config.offset_bits / 8;
    let end = offset + layout.shortest() as u32;
    require(config.offset_bits.is_multiple_of(8) && end <= max_len, Error::BadOffsetBits)?;

    let (crc_bits, counter_bits, data_id_bits) =
        (config.crc_offset_bits, config.counter_offset_bits, config.data_id_nibble_offset_bits);
    if crc_bits | counter_bits | data_id_bits == 0 {
        return Ok(());
    }
    if !matches!(layout.data_id, DataId::Before { .. }) {
        require(crc_bits == 0, Error::BadCrcOffsetBits)?;
        require(counter_bits == 0, Error::BadCounterOffsetBits)?;
        return Err(Error::BadDataIdNibbleOffsetBits);
    }

    let crc = offset + crc_bits / 8;
    require(crc_bits.is_multiple_of(8) && crc < max_len, Error::BadCrcOffsetBits)?;
    let is_free = |bits: u32| {
        bits.is_multiple_of(4) && offset + bits / 8 < max_len && offset + bits / 8 != crc
    };
    require(is_free(counter_bits), Error::BadCounterOffsetBits)?;
    let is_sent = config.data_id_mode == DataIdMode::Nibble;
    require(
        !is_sent || is_free(data_id_bits) && data_id_bits != counter_bits,
        Error::BadDataIdNibbleOffsetBits,
    )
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
