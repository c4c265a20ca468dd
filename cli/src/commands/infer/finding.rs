//! A protected part of a frame, in the terms of the library and the channel file.

use super::counter::Counter;
use super::fit::{Fit, TOLERANCE};
use super::message::{Message, commonest};
use super::shape::Kind;
use super::{custom, profiles};
use crate::channel_file::{Address, Protection};
use crate::words::{self, count};
use nros_safety::wire::autosar::Framing;
use nros_safety::wire::custom::Layout;
use std::ops::Range;

pub const NOT_SEEN_TO_COUNT: &str =
    "The counter's field takes its values, but not in an order that shows it counting.";

pub struct Finding {
    pub protection: Protection,
    pub bytes: Range<usize>,
    /// 0 if the length varies.
    pub frame_len: usize,
    /// A few words, such as "profile 5".
    pub title: String,
    /// Sentences on why it is believed.
    pub evidence: String,
    /// Sentences on what the capture leaves open.
    pub doubts: Vec<String>,
}

impl Finding {
    /// Names a profile if one fits. The library has the last word on either kind.
    pub fn of(fit: &Fit, message: &Message, counters: &[Counter]) -> Option<Self> {
        let fits_a_bus = |named: &Finding| matches!(&named.protection, Protection::Profile(config) if config.profile.is_standard());
        let named = profiles::name(fit, message)
            .filter(fits_a_bus)
            .and_then(|named| named.verified(message));
        let mut finding = named.or_else(|| custom::describe(fit, message).verified(message))?;
        let distinct = count(fit.intact, "different frame");
        finding.evidence +=
            &format!(" They are {distinct}, with {} bits of evidence.", fit.evidence);
        if let (Some(counter), Protection::Custom(_)) = (fit.counter, &finding.protection) {
            finding.evidence += &format!(" {}", counting(counter));
            finding.doubts.extend(counter_doubts(counter, fit, message, counters));
        }
        let is_custom_crc = matches!(
            (&fit.shape.kind, &finding.protection),
            (Kind::Crc { .. }, Protection::Custom(_))
        );
        if is_custom_crc && fit.vouchers.is_none() && fit.evidence <= 4 * fit.shape.kind.bits() {
            finding.doubts.push("So few bits changed that another polynomial may fit too.".into());
        }
        finding.doubts.splice(..0, doubts(fit, message));
        Some(finding)
    }

    /// Its title, with the data ID or the place.
    pub fn summary(&self, address: Address) -> String {
        let mut summary = self.title.clone();
        match &self.protection {
            Protection::Profile(config) if config.data_id_list == [0; 16] => {
                summary += &format!(", data ID {:#06X}", config.data_id);
            }
            Protection::Custom(custom) => {
                summary += &format!(" in byte {}", custom.numbers.checksum_offset_bits / 8);
                if custom.numbers.counter_bits > 0 {
                    summary += &format!(", {}-bit counter", custom.numbers.counter_bits);
                }
            }
            _ => {}
        }
        if address.is_can() && self.frame_len > self.bytes.len() {
            summary += &format!(", over {}", words::bytes(self.bytes.clone()));
        }
        summary
    }

    /// Has the library's wire layer read every frame.
    pub fn verified(mut self, message: &Message) -> Option<Self> {
        let is_chosen = |frame: &&[u8]| self.frame_len == 0 || frame.len() == self.frame_len;
        let frames: Vec<_> = message.recording.frames().filter(is_chosen).collect();
        let passed = match &self.protection {
            Protection::Profile(config) => {
                let framing = Framing::new(config).ok()?;
                let part = |frame: &[u8]| {
                    if self.frame_len == 0 { 0..frame.len() } else { self.bytes.clone() }
                };
                frames
                    .iter()
                    .filter(|frame| framing.read(&frame[part(frame)]).fault.is_none())
                    .count()
            }
            Protection::Frame(_) => unreachable!("no CAN message is fitted to the frame"),
            Protection::Custom(custom) => {
                let layout = Layout::new(&custom.config()).ok()?;
                frames.iter().filter(|frame| layout.read(frame).is_ok()).count()
            }
        };
        self.evidence = format!("{passed} of {} pass.", count(frames.len(), "frame"));
        let others = message.recording.frames().count() - frames.len();
        if others > 0 {
            self.doubts.push(format!("{} had another length.", count(others, "frame")));
        }
        ((frames.len() - passed) * TOLERANCE <= frames.len()).then_some(self)
    }
}

fn counting(Counter { bits, offset_bits, modulus, step, .. }: Counter) -> String {
    format!("The counter has {bits} bits at bit {offset_bits}, and adds {step} modulo {modulus}.")
}

fn counter_doubts(counter: Counter, fit: &Fit, message: &Message, all: &[Counter]) -> Vec<String> {
    let (shape, mut doubts) = (&fit.shape, Vec::new());
    if !all.contains(&counter) {
        doubts.push(NOT_SEEN_TO_COUNT.into());
    } else if message.order.len() < 2 * counter.cycle() {
        doubts.push("The capture is too short to show where the counter wraps.".into());
    }
    let wider = Counter::plain(counter.offset_bits, counter.bits + 1);
    let has_room =
        counter.bits < 4 && wider.lies_in(&shape.bytes) && !wider.touches(&shape.own_bits());
    if has_room && message.timing.missing > 0.5 && wider.may_count(message) {
        doubts.push("So many frames are missing that the counter may have more bits.".into());
    }
    let is_rival = |other: &&Counter| {
        **other != counter && other.lies_in(&shape.bytes) && !other.touches(&shape.own_bits())
    };
    let rivals: Vec<_> =
        all.iter().filter(is_rival).map(|other| format!("bit {}", other.offset_bits)).collect();
    if !rivals.is_empty() {
        doubts.push(format!(
            "The counter could also be what counts at {}.",
            words::list(rivals, "or")
        ));
    }
    doubts
}

fn doubts(fit: &Fit, message: &Message) -> Vec<String> {
    let (shape, mut doubts) = (&fit.shape, Vec::new());
    if let Some(vouchers) = fit.vouchers {
        doubts.push(format!(
            "These frames change too little to prove this layout; it fits them, and is proven for {} of this bus.",
            count(vouchers, "other message")
        ));
    }
    if fit.fails_in_runs() {
        doubts.push(
            "Some frames fail in a row, so the sender may have a mode that this does not describe."
                .into(),
        );
    }
    // A CRC shows how many bytes follow the last one that changed, but a sum does not.
    let is_crc = matches!(shape.kind, Kind::Crc { .. });
    let steady_from = |from: usize| (from..message.len).take_while(|&byte| message.is_steady[byte]);
    let steady_before = |end: usize| (0..end).rev().take_while(|&byte| message.is_steady[byte]);
    let own = shape.own_bytes();
    let mut open: Vec<_> =
        steady_before(shape.bytes.start).chain(steady_from(shape.bytes.start)).collect();
    open.extend(steady_before(shape.bytes.end).chain(steady_from(shape.bytes.end)));
    if own.start == shape.bytes.start && !is_crc {
        open.extend(steady_from(own.end));
    }
    if own.end == shape.bytes.end && !is_crc {
        open.extend(steady_before(own.start));
    }
    open.sort_unstable();
    open.dedup();
    if !open.is_empty() {
        let bytes = words::bytes(open);
        doubts.push(format!(
            "Whether the checksum covers {bytes} is open, since nothing changed there."
        ));
    }
    if shape.kind.is_symmetric() && has_rival_place(fit, message) {
        doubts.push("This checksum fits at any covered place; the likeliest was chosen.".into());
    }
    if let Some((a, b)) = mirrored_bytes(fit, message).filter(|_| shape.kind == Kind::NegatedSum) {
        doubts.push(format!(
            "Bytes {a} and {b} mirror each other, so this may be a sum of 16 bits, which would fail here whenever it carries otherwise."
        ));
    }
    doubts
}

/// Two covered bytes that change, and nearly always have the same sum.
fn mirrored_bytes(fit: &Fit, message: &Message) -> Option<(usize, usize)> {
    let changing = || fit.shape.bytes.clone().filter(|&byte| !message.is_steady[byte]);
    let mut pairs =
        changing().flat_map(|a| changing().filter(move |&b| a < b).map(move |b| (a, b)));
    pairs.find(|&(a, b)| {
        let sums = || message.frames().take(256).map(|frame| frame[a].wrapping_add(frame[b]));
        let (usual, first) =
            (commonest(sums()), commonest(message.frames().take(256).map(|f| f[a])));
        let moved = || message.frames().take(256).zip(sums()).filter(|(f, _)| Some(f[a]) != first);
        let others = moved().filter(|&(_, sum)| Some(sum) != usual).count();
        others * TOLERANCE < moved().count()
    })
}

/// Whether any other field changes, the counter aside.
fn has_rival_place(fit: &Fit, message: &Message) -> bool {
    let (shape, bits) = (&fit.shape, fit.shape.kind.bits());
    let is_counter = |place: usize| fit.counter.is_some_and(|c| c.touches(&(place..place + bits)));
    let changes = |place: usize| !message.holds_still(place / 8, 0xff >> (8 - bits) << (place % 8));
    let mut places = (shape.bytes.start * 8..shape.bytes.end * 8).step_by(bits);
    places.any(|place| place != shape.offset_bits && !is_counter(place) && changes(place))
}

/// The doubt about a list of constants or data IDs that has holes.
pub fn unseen_entries(fit: &Fit, counter: Counter, noun: &str) -> Vec<String> {
    let seen = |value: usize| fit.constants[value].map_or(0, |(_, count)| count);
    let sentence = |times: usize, ending: &str| {
        let values: Vec<_> = (0..counter.modulus).filter(|&value| seen(value) == times).collect();
        let values = match values.len() {
            0 => return None,
            1 => format!("counter value {}", values[0]),
            2..=16 => format!("counter values {}", words::list(values, "and")),
            many => format!("{many} counter values"),
        };
        Some(format!("The {noun} for {values} {ending}."))
    };
    let holes =
        [sentence(0, "was never seen, and is written as 0"), sentence(1, "rests on one frame")];
    holes.into_iter().flatten().collect()
}
