//! One stream's messages: signals of a fitting length, protected by a node.

use super::node::{self, Node};
use super::signals::Signals;
use crate::channel_file::{Channel, Protection};
use crate::commands::coverage::uncovered_len;
use fastrand::Rng;
use nros_safety::bus::TableRef;
use nros_safety::frame;
use std::ops::RangeInclusive;

const CAN_FD_LENS: [usize; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64];
const LONGEST_DATAGRAM: usize = 65_507;
const LONGEST_SOMEIP_MESSAGE: usize = 1 << 20;
/// Limits that lie further apart say nothing of the lengths that are really sent.
const WIDEST_RANGE: usize = 1400;
/// The lengths of the payload within such limits.
const USUAL_PAYLOAD: RangeInclusive<usize> = 8..=32;

pub struct Sender<'a> {
    node: Box<dyn Node + 'a>,
    signals: Signals,
    random: Rng,
    lens: RangeInclusive<usize>,
    /// A shorter frame is padded to this.
    padded_len: usize,
}

impl<'a> Sender<'a> {
    /// The table holds just the groups of this channel's frame. The error says why nothing can
    /// carry it.
    pub fn new(channel: &Channel, table: TableRef<'a>, mut random: Rng) -> Result<Self, String> {
        let (lens, padded_len) = match channel.address.is_can() {
            true => can_lens(channel).map(|(len, padded_len)| (len..=len, padded_len))?,
            false => (network_lens(channel)?, 0),
        };
        let mut node = node::of(channel, table);
        // Protecting leaves a free byte as it is, whatever it holds.
        let mut is_free = vec![true; *lens.end()];
        for fill in [0, 0xff, 0x55, 0xaa] {
            let mut message = vec![fill; is_free.len()];
            node.protect(&mut message, 0).map_err(|error| error.meaning().to_string())?;
            is_free.iter_mut().zip(message).for_each(|(is_free, byte)| *is_free &= byte == fill);
        }
        node.reboot();
        Ok(Self { node, signals: Signals::new(&is_free, &mut random), random, lens, padded_len })
    }

    /// Starts the counters over.
    pub fn reboot(&mut self) {
        self.node.reboot();
    }

    pub fn next(&mut self, now_us: u64) -> Vec<u8> {
        let mut message = self.signals.next(&mut self.random);
        message.truncate(self.random.u32(*self.lens.start() as u32..=*self.lens.end() as u32) as usize);
        self.node.protect(&mut message, now_us).expect("the length is within the limits");
        message.resize(message.len().max(self.padded_len), 0);
        message
    }
}

/// The frame's length, and the one that CAN FD pads it to.
fn can_lens(channel: &Channel) -> Result<(usize, usize), &'static str> {
    let format = channel.format();
    let lens = match format.frame_len {
        0 => {
            let allowed = format.placement.min_len as usize..=channel.len();
            CAN_FD_LENS.into_iter().rfind(|len| allowed.contains(len)).map(|len| (len, len))
        }
        _ => [format.padded_len, format.frame_len]
            .into_iter()
            .find(|&len| CAN_FD_LENS.contains(&len.into()))
            .map(|len| (channel.len(), len.into())),
    };
    lens.ok_or("no CAN FD frame has one of its lengths")
}

fn network_lens(channel: &Channel) -> Result<RangeInclusive<usize>, String> {
    let (headers, least, most, limit) = match &channel.protection {
        Protection::Profile(config) => {
            let before = config.someip.map_or(0, uncovered_len);
            let placement = channel.format().placement;
            let [offset, least, most] = [placement.offset, placement.min_len, placement.max_len]
                .map(|n| before + n as usize);
            (offset + config.profile.header_len(), least, most, LONGEST_SOMEIP_MESSAGE)
        }
        Protection::Frame(framed) => {
            let least = frame::HEADER_LEN + framed.limits.min_payload_len;
            (frame::HEADER_LEN, least, channel.len(), LONGEST_DATAGRAM)
        }
        Protection::Custom(_) => unreachable!("only CAN has custom layouts"),
    };
    let least = least.max(headers);
    if least > limit {
        return Err(format!(
            "its messages have {least} bytes, and at most {limit} can be simulated"
        ));
    }
    let most = most.min(limit);
    Ok(match most - least {
        ..=WIDEST_RANGE => least..=most,
        _ => least.max(headers + USUAL_PAYLOAD.start())..=least.max(headers + USUAL_PAYLOAD.end()),
    })
}
