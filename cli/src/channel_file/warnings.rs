//! What works, but may not be what the user wants.

use super::confusion;
use super::model::{Channel, ChannelFile, Checksum, Custom, Protection};
use crate::remark::Remark;
use crate::words::list;
use nros_safety::autosar::DataIdMode;
use nros_safety::bus::Direction;

impl ChannelFile {
    pub fn warnings(&self) -> Vec<Remark> {
        let mut warnings: Vec<_> = self.channels.iter().filter_map(unconfirmed).collect();
        warnings.extend(self.channels.iter().filter_map(likely_slip));
        warnings.extend(without_timeout(&self.channels));
        warnings.extend(confusion::sets(&self.channels).iter().map(|set| confusable(set)));
        warnings
    }
}

fn unconfirmed(channel: &Channel) -> Option<Remark> {
    let (name, doubt) = (channel.quoted(), channel.unconfirmed.as_ref()?);
    let text = format!("channel {name} is unconfirmed: {doubt:?}; settle this and remove the key");
    Some(Remark::at(channel.lines.of("unconfirmed"), text))
}

fn likely_slip(channel: &Channel) -> Option<Remark> {
    let (key, doubt) = match &channel.protection {
        _ if !matches!(channel.options.padded_len, 0..=8 | 12 | 16 | 20 | 24 | 32 | 48 | 64) => {
            ("padded_length", "is no length that CAN FD has")
        }
        Protection::Profile(config)
            if config.data_id_mode == DataIdMode::Low && config.data_id > 0xff =>
        {
            ("data_id", "has a high byte, which mode low leaves out")
        }
        Protection::Custom(Custom { checksum: Checksum::Crc16(crc), .. })
            if crc.polynomial == 0xa001 =>
        {
            (
                "polynomial",
                "is 0x8005 in reversed order; write the normal order, also for a reflected CRC",
            )
        }
        _ => return None,
    };
    Some(Remark::at(channel.lines.of(key), format!("channel {}: {key} {doubt}", channel.quoted())))
}

fn without_timeout(channels: &[Channel]) -> Option<Remark> {
    let is_unwatched = |Channel { options, address, .. }: &&Channel| {
        !address.is_method()
            && options.direction != Direction::Send
            && options.period_ms | options.timeout_ms == 0
    };
    let unwatched: Vec<_> = channels.iter().filter(is_unwatched).collect();
    let line = unwatched.first()?.lines.table;
    let text = format!(
        "{} {} received with no timeout, so a silent sender goes unnoticed; \
         set period_ms or timeout_ms",
        names(&unwatched),
        if unwatched.len() == 1 { "is" } else { "are" },
    );
    Some(Remark::at(line, text))
}

fn confusable(set: &[&Channel]) -> Remark {
    let (key, cure) = match set[1].protection {
        Protection::Profile(config) if config.data_id_list != [0; 16] => {
            ("data_id_list", "other lists")
        }
        // The CRC has 8 bits, so the 65,536 data IDs fall into 256 classes.
        Protection::Profile(config) if config.profile.header_len() == 1 => (
            "data_id",
            "data IDs that give another CRC, such as those that differ in the low byte alone,",
        ),
        Protection::Profile(_) | Protection::Frame(_) => ("data_id", "other data IDs"),
        Protection::Custom(_) => ("constant", "other constants"),
    };
    let text = format!(
        "{} would accept each other's frames, so a frame under the wrong ID goes unnoticed; \
         {cure} would tell them apart",
        names(set)
    );
    Remark::at(set[1].lines.of(key), text)
}

fn names(channels: &[&Channel]) -> String {
    let shown = if channels.len() > 5 { 4 } else { channels.len() };
    let rest = (shown < channels.len()).then(|| format!("{} more", channels.len() - shown));
    let names = channels[..shown].iter().map(|channel| channel.quoted()).chain(rest);
    format!("{} {}", if channels.len() == 1 { "channel" } else { "channels" }, list(names, "and"))
}
