//! Whether a configuration can work with its profile.

use super::layout::{DataId, Layout};
use super::{Config, DataIdMode, MessageType, Placement};
use crate::Error;
use crate::error::{attempt, ensure};

impl Config {
    /// Whether the profile can work with these settings. The error names the field that cannot.
    pub const fn check(&self) -> Result<(), Error> {
        let layout = &self.profile.layout;
        attempt!(self.check_data_id(layout));
        let (min_len, max_len) = Placement::lengths(layout, self);
        ensure!(layout.shortest() <= max_len && max_len <= layout.longest, BadMaxLen);
        let fits = if layout.has_fixed_length() { min_len == max_len } else { min_len <= max_len };
        ensure!(fits, BadMinLen);
        attempt!(self.check_places(layout, max_len as u32));
        attempt!(self.check_counter_settings(layout));
        ensure!(matches!(layout.data_id, DataId::Before { .. }) || !self.invert_crc, BadInvertCrc);
        if !layout.has_method {
            ensure!(self.method.source_id == 0, BadSourceId);
            ensure!(matches!(self.method.message_type, MessageType::Request), BadMessageType);
        }
        self.method.check()
    }

    const fn check_data_id(&self, layout: &Layout) -> Result<(), Error> {
        let widest = match (layout.data_id, self.data_id_mode) {
            (DataId::Before { .. }, DataIdMode::Nibble) => 0xfff,
            (DataId::Before { every_mode: true }, _) => 0xffff,
            (_, DataIdMode::Alt | DataIdMode::Low | DataIdMode::Nibble) => {
                return Err(Error::BadDataIdMode);
            }
            (DataId::Sent, _) => u32::MAX,
            (DataId::Listed | DataId::Absent, _) => 0,
            _ => 0xffff,
        };
        ensure!(self.data_id <= widest, BadDataId);
        let has_list = u128::from_ne_bytes(self.data_id_list) != 0;
        ensure!(matches!(layout.data_id, DataId::Listed) || !has_list, BadDataIdList);
        Ok(())
    }

    const fn check_places(&self, layout: &Layout, max_len: u32) -> Result<(), Error> {
        let offset = self.offset_bits / 8;
        let end = offset + layout.shortest() as u32;
        ensure!(self.offset_bits.is_multiple_of(8) && end <= max_len, BadOffsetBits);

        let (crc_bits, counter_bits, data_id_bits) =
            (self.crc_offset_bits, self.counter_offset_bits, self.data_id_nibble_offset_bits);
        if crc_bits | counter_bits | data_id_bits == 0 {
            return Ok(());
        }
        if !matches!(layout.data_id, DataId::Before { .. }) {
            ensure!(crc_bits == 0, BadCrcOffsetBits);
            ensure!(counter_bits == 0, BadCounterOffsetBits);
            return Err(Error::BadDataIdNibbleOffsetBits);
        }

        const fn is_free(bits: u32, room: u32, crc_bits: u32) -> bool {
            bits.is_multiple_of(4) && bits / 8 < room && bits / 8 != crc_bits / 8
        }
        let room = max_len - offset;
        ensure!(crc_bits.is_multiple_of(8) && crc_bits / 8 < room, BadCrcOffsetBits);
        ensure!(is_free(counter_bits, room, crc_bits), BadCounterOffsetBits);
        ensure!(
            !matches!(self.data_id_mode, DataIdMode::Nibble)
                || is_free(data_id_bits, room, crc_bits) && data_id_bits != counter_bits,
            BadDataIdNibbleOffsetBits
        );
        Ok(())
    }

    const fn check_counter_settings(&self, layout: &Layout) -> Result<(), Error> {
        ensure!(self.max_delta_counter <= layout.top_counter(), BadMaxDeltaCounter);
        let most_idle = if layout.synchronizes { layout.top_counter() } else { 0 };
        ensure!(self.max_no_new_or_repeated_data as u32 <= most_idle, BadMaxNoNewOrRepeatedData);
        ensure!(layout.synchronizes || self.sync_counter_init == 0, BadSyncCounterInit);
        ensure!(layout.synchronizes || !self.before_release_4_2, BadBeforeRelease42);
        Ok(())
    }
}
