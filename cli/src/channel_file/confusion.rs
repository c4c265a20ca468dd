//! Which channels would accept each other's frames.
//!
//! Trying every pair would take too long, so a channel is tried only against those that write the
//! same frames, and against a few that agree with it on a frame of zeros.

use super::model::{Channel, Protection};
use super::{MAX_LEN, refusal};
use nros_safety::autosar::{Config, Framing, MessageType, Method};
use nros_safety::wire::custom::Layout;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

const PAYLOADS: u32 = 4;
/// How many channels with one blank frame are kept to try later ones against.
const MOST_RIVALS: usize = 32;

/// Each set has two channels or more.
pub fn sets(channels: &[Channel]) -> Vec<Vec<&Channel>> {
    let mut sets: Vec<(Wire, Vec<&Channel>)> = Vec::new();
    let mut by_fingerprint = HashMap::<u64, usize>::new();
    let mut by_blank = HashMap::<Frame, Vec<usize>>::new();
    for channel in channels {
        let Some(wire) = Wire::of(channel) else { continue };
        let fingerprint = wire.fingerprint();
        let blanks: Vec<_> = wire.lens.iter().map(|&len| wire.frame(len, 0, 0)).collect();
        let twin = by_fingerprint.get(&fingerprint).map(|&set| (set, channel.len()));
        let rivals = blanks.iter().flat_map(|blank| {
            by_blank.get(blank).into_iter().flatten().map(|&set| (set, blank.len))
        });
        let confused = twin.into_iter().chain(rivals).find(|&(set, len)| {
            let (theirs, members) = &sets[set];
            members[0].options.id != channel.options.id
                && (theirs.accepts_all_of(&wire, len) || wire.accepts_all_of(theirs, len))
        });
        if let Some((set, _)) = confused {
            sets[set].1.push(channel);
            continue;
        }
        by_fingerprint.insert(fingerprint, sets.len());
        for blank in blanks {
            let rivals = by_blank.entry(blank).or_default();
            if rivals.len() < MOST_RIVALS {
                rivals.push(sets.len());
            }
        }
        sets.push((wire, vec![channel]));
    }
    sets.into_iter().map(|(_, members)| members).filter(|members| members.len() > 1).collect()
}

#[derive(PartialEq, Eq, Hash)]
struct Frame {
    bytes: [u8; MAX_LEN],
    len: usize,
}

/// What writes and reads one channel's frames.
struct Wire<'a> {
    codec: Codec<'a>,
    /// What the codec sees of the longest frame.
    part: Range<usize>,
    /// The lengths that a frame may have, the longest without padding first.
    lens: Vec<usize>,
    top_counter: u32,
}

enum Codec<'a> {
    Profile(Framing),
    Custom(Layout<'a>),
}

impl<'a> Wire<'a> {
    /// A channel without a checksum makes no claim to tell frames apart.
    fn of(channel: &'a Channel) -> Option<Self> {
        if !channel.address.is_can() {
            return None;
        }
        let (format, len) = (channel.format(), channel.len());
        let mut lens = vec![len, format.padded_len.into()];
        lens.dedup();
        let (codec, part) = match &channel.protection {
            Protection::Profile(config) => {
                if format.frame_len == 0 {
                    let header_end =
                        format.placement.offset as usize + refusal::shortest_len(config.profile);
                    lens = (config.min_len.max(header_end)..=len).rev().collect();
                }
                // A server takes the requests of any client.
                let is_request = config.method.message_type == MessageType::Request;
                let method = if is_request { Method::request(0) } else { config.method };
                (Codec::Profile(Framing::new(&Config { method, ..*config }).ok()?), channel.bytes())
            }
            Protection::Custom(custom) if custom.config().checksum.bits() == 0 => return None,
            Protection::Custom(custom) => (Codec::Custom(custom.layout()), 0..len),
            Protection::Frame(_) => return None,
        };
        Some(Self { codec, part, lens, top_counter: format.counter.ring.top })
    }

    fn part(&self, len: usize) -> Range<usize> {
        self.part.start..self.part.end.min(len)
    }

    /// Payload 0 is all zeros, and the others are noise.
    fn frame(&self, len: usize, payload: u32, counter: u32) -> Frame {
        let (mut bytes, mut noise) = ([0; MAX_LEN], payload.wrapping_mul(counter ^ 0x9e37_79b9));
        bytes[..len].fill_with(|| {
            noise = noise.wrapping_mul(0x2c92_77b5);
            (noise >> 24) as u8
        });
        let part = &mut bytes[self.part(len)];
        let written = match &self.codec {
            Codec::Profile(framing) => framing.write(part, counter),
            Codec::Custom(layout) => layout.write(part, counter),
        };
        written.expect("the length and the counter are the channel's own");
        Frame { bytes, len }
    }

    /// With every counter value, or of a counter wider than 8 bits the first 256.
    fn frames(&self, len: usize) -> impl Iterator<Item = Frame> {
        let cases =
            (0..=self.top_counter.min(255)).flat_map(|c| (0..PAYLOADS).map(move |p| (p, c)));
        cases.map(move |(payload, counter)| self.frame(len, payload, counter))
    }

    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.frames(self.lens[0]).for_each(|frame| hasher.write(&frame.bytes[..frame.len]));
        hasher.finish()
    }

    fn accepts_all_of(&self, sender: &Self, len: usize) -> bool {
        sender.frames(len).all(|frame| {
            let part = frame.bytes.get(self.part(len)).unwrap_or_default();
            match &self.codec {
                Codec::Profile(framing) => framing.read(part).fault.is_none(),
                Codec::Custom(layout) => layout.read(part).is_ok(),
            }
        })
    }
}
