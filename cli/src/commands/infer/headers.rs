//! Finds profiles 4, 6, 7, 8 and 44, whose headers give themselves away by a length field.

use super::finding::Finding;
use super::message::{Message, commonest};
use super::profiles::{data_ids, finding, profile};
use nros_safety::autosar::Config;
use nros_safety::bus::MAX_GROUPS;
use nros_safety::wire::autosar::Framing;
use std::ops::Range;

/// Fewer different frames would leave profile 6's data ID without a test.
const FEWEST_DISTINCT: usize = 4;
/// The frames that are tried as the source of the settings, since one may be damaged.
const TRIES: usize = 3;
/// In bytes. It bounds the work on a long message.
const FURTHEST_OFFSET: usize = 4096;

/// Where a header has its fields, in bytes.
struct Header {
    profile: &'static str,
    length: Range<usize>,
    counter: Range<usize>,
    data_id: Option<Range<usize>>,
    lookalikes: &'static str,
}

const HEADERS: [Header; 5] = [
    Header {
        profile: "4",
        length: 0..2,
        counter: 2..4,
        data_id: Some(4..8),
        lookalikes: "4m, 44 and 44m",
    },
    Header {
        profile: "7",
        length: 8..12,
        counter: 12..16,
        data_id: Some(16..20),
        lookalikes: "7m",
    },
    Header { profile: "8", length: 4..8, counter: 8..12, data_id: Some(12..16), lookalikes: "8m" },
    Header { profile: "6", length: 2..4, counter: 4..5, data_id: None, lookalikes: "" },
    // Only a message that is too long for profile 4 gets this far.
    Header { profile: "44", length: 0..2, counter: 2..4, data_id: Some(4..8), lookalikes: "44m" },
];

/// What a profile may cover.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Any bytes of a CAN frame.
    Part,
    /// All of each message, with the header at this byte or later.
    Whole { payload: usize },
}

pub fn find(message: &Message, extent: Extent) -> Vec<Finding> {
    let mut found = Vec::<Finding>::new();
    let first = match extent {
        Extent::Part if message.distinct.len() >= FEWEST_DISTINCT => 0,
        Extent::Whole { payload } if !message.order.is_empty() => payload,
        _ => return found,
    };
    let sources =
        (0..TRIES).map(|n| message.frame(message.order.len() * (2 * n + 1) / (2 * TRIES)));
    for header in &HEADERS {
        let header_len = profile(header.profile).header_len();
        for at in first..(message.len + 1).saturating_sub(header_len).min(FURTHEST_OFFSET) {
            let new = sources.clone().find_map(|frame| header.try_at(at, frame, message, extent));
            let is_apart = |new: &Finding| {
                found
                    .iter()
                    .all(|old| old.bytes.end <= new.bytes.start || new.bytes.end <= old.bytes.start)
            };
            found.extend(new.filter(|new| found.len() < MAX_GROUPS && is_apart(new)));
            if extent != Extent::Part && !found.is_empty() {
                return found;
            }
        }
    }
    found
}

impl Header {
    fn try_at(
        &self,
        at: usize,
        frame: &[u8],
        message: &Message,
        extent: Extent,
    ) -> Option<Finding> {
        let field = |frame: &[u8], bytes: &Range<usize>| {
            frame[at + bytes.start..at + bytes.end]
                .iter()
                .fold(0, |sum, &byte| sum << 8 | u32::from(byte))
        };
        let (profile, len) = (profile(self.profile), field(frame, &self.length) as usize);
        let shortest = if extent == Extent::Part { profile.header_len() } else { frame.len() };
        if len < shortest || len > frame.len() {
            return None;
        }
        let frames =
            || message.recording.frames().filter(|frame| frame.len() >= at + profile.header_len());
        let counters: Vec<_> =
            frames().take(1000).map(|frame| field(frame, &self.counter)).collect();
        let steps =
            counters.windows(2).map(|two| two[1].wrapping_sub(two[0]) & profile.top_counter());
        // A wide CRC over a data ID that is sent proves itself in one message.
        let is_evident = extent != Extent::Part && self.data_id.is_some();
        if !is_evident && (counters.len() < 3 || commonest(steps)? == 0) {
            return None;
        }
        let starts = (at + profile.header_len()).saturating_sub(len)..=at.min(frame.len() - len);
        starts.into_iter().find_map(|first| {
            let offset = at - first;
            let mut config = Config {
                offset_bits: offset as u32 * 8,
                min_len: len,
                max_len: len,
                ..Config::new(profile)
            };
            config.data_id = match &self.data_id {
                Some(bytes) => field(frame, bytes),
                None => {
                    let (part, counter) = (&frame[first..first + len], field(frame, &self.counter));
                    *data_ids(&config, part, offset..offset + 2, counter)?.first()?
                }
            };
            if Framing::new(&config).ok()?.read(&frame[first..first + len]).fault.is_some() {
                return None;
            }
            let (mut frame_len, mut doubts) = (frame.len(), Vec::new());
            if extent == Extent::Part && !self.lookalikes.is_empty() {
                doubts
                    .push(format!("A sender of profile {} would look the same.", self.lookalikes));
            }
            let lens = || {
                frames()
                    .filter(|frame| field(frame, &self.length) as usize == frame.len())
                    .map(<[u8]>::len)
            };
            if len == frame.len() && (extent != Extent::Part || lens().any(|other| other != len)) {
                (config.min_len, config.max_len, frame_len) = (lens().min()?, lens().max()?, 0);
                doubts.push("The limits of the length are only those that were seen.".into());
            }
            finding(config, first..first + len, frame_len, doubts).verified(message)
        })
    }
}
