//! What would fit a channel that fails throughout. The library's own checks try every guess.

mod custom;
mod evidence;
mod frames;
mod profiles;
mod search;
mod someip;

pub use evidence::Evidence;

use super::stream::Stream;
use crate::channel_file::{Address, Channel, Protection};
use crate::words::{count, list};
use nros_safety::Status;
use nros_safety::autosar::Framing;
use search::{Fault, Fit, nearly_all};

/// With fewer different frames, one of the many guesses could fit by chance.
const LEAST_FRAMES: usize = 5;
const MOST_FITS: usize = 3;
const SWAPPED: &str = "the CRC is right, but the sender has its bytes swapped";

pub fn of(stream: &Stream) -> Vec<String> {
    let (evidence, channel) = (&stream.evidence, stream.channel);
    // A wrong data ID mode can leave every second frame intact.
    let is_throughout =
        |failed: u64| 3 * failed >= stream.frames && (failed > 2 || failed == stream.frames);
    if is_throughout(evidence.damaged) {
        let head =
            format!("{} of {} fail", evidence.damaged, count(stream.frames as usize, "frame"));
        let causes = match &channel.protection {
            _ if evidence.frames().is_empty() => vec!["they are too long to search".into()],
            Protection::Frame(framed) => vec![frames::cause(framed, &evidence.frames())],
            Protection::Profile(config) if config.someip.is_some() => {
                someip::damage(config, channel.interface_version, &evidence.frames())
            }
            _ => damage(channel, &evidence.usual_frames()),
        };
        return causes.iter().map(|text| format!("{head}; {text}")).collect();
    }
    let repeats = stream.count(Status::Duplicate);
    let jumps = stream.count(Status::WrongSequence) + stream.count(Status::RepeatedRun);
    let text = if is_throughout(repeats) && 4 * repeats < 3 * stream.frames {
        "the frames are intact, but come twice; the logger may record both directions".into()
    } else if is_throughout(repeats) {
        "the frames are intact, but the counter stands still; the sender is stuck, or its counter lies elsewhere".into()
    } else if is_throughout(jumps)
        && matches!(channel.address, Address::Someip { is_response: true, .. })
    {
        "the responses are intact, but the server does not give them their requests' counters"
            .into()
    } else if is_throughout(jumps) {
        jumping_counter(channel, evidence.usual_step(jumps))
    } else {
        return long_period(stream).into_iter().collect();
    };
    vec![text]
}

/// A bus takes frames that come in half their period for a backlog, and would never leave a timeout.
fn long_period(stream: &Stream) -> Option<String> {
    let (hasty, gaps_ms) = stream.evidence.hasty;
    let is_usual = hasty >= 20 && 4 * hasty >= 3 * stream.frames;
    let period_ms = (gaps_ms + hasty / 2).checked_div(hasty)?;
    (is_usual && period_ms > 0 && stream.channel.address.is_can()).then(|| {
        format!("the frames come in half of period_ms or less, so after a timeout they would count as a backlog for good; period_ms = {period_ms} would fit")
    })
}

fn jumping_counter(channel: &Channel, step: Option<u32>) -> String {
    let Some(step) = step else {
        return "the frames are intact, but the counter jumps about; the logger drops frames, or the counter lies elsewhere".into();
    };
    let is_profile = matches!(channel.protection, Protection::Profile(_));
    if step == 1 {
        return "the frames are intact, but the counter goes round in only a part of its range; the sender wraps it early, or a gateway repeats the same frames".into();
    } else if is_profile && step == channel.format().counter.ring.top {
        return "the frames are intact, but the counter counts down, which no profile does".into();
    }
    let key = match &channel.protection {
        Protection::Custom(_) | Protection::Frame(_) => format!("counter_step = {step}"),
        Protection::Profile(config) => {
            format!("max_delta_counter = {}", step - u32::from(config.profile.synchronizes()))
        }
    };
    format!("the frames are intact, but the counter steps by {step}; {key} would fit")
}

/// `frames` differ from each other, and have one length.
fn damage(channel: &Channel, frames: &[&[u8]]) -> Vec<String> {
    let (len, format) = (frames[0].len(), channel.format());
    let has_its_length = format.frame_len == 0
        || len == usize::from(format.frame_len)
        || len == usize::from(format.padded_len);
    if has_its_length {
        if let Some(filler) = blank_filler(&header_masks(channel, len), frames) {
            return vec![blank_header(filler)];
        }
        if nearly_all(frames, |frame| fault(channel, frame).is_some_and(is_swapped)) {
            return vec![match &channel.protection {
                Protection::Custom(custom) => format!(
                    "the CRC's bytes are swapped, so checksum_big_endian = {} would fit",
                    !custom.numbers.checksum_big_endian
                ),
                _ => SWAPPED.into(),
            }];
        }
    }
    let length = (!has_its_length).then(|| format!("length = {len}"));
    let mismatch =
        length.as_ref().map(|key| format!("they have {key}, not {}, and ", channel.len()));
    sentences(frames, length, &mismatch.unwrap_or_default(), || {
        custom::fits(channel, frames).into_iter().chain(profiles::fits(channel, frames)).collect()
    })
}

/// The fits that change the least. Each needs the key `common` too, and `mismatch` says why.
fn sentences(
    frames: &[&[u8]],
    common: Option<String>,
    mismatch: &str,
    search: impl FnOnce() -> Vec<Fit>,
) -> Vec<String> {
    let mut fits = if frames.len() >= LEAST_FRAMES { search() } else { Vec::new() };
    let fewest = fits.iter().map(Fit::distance).min();
    fits.retain(|fit| Some(fit.distance()) == fewest && (common.is_some() || !fit.keys.is_empty()));
    let mut sentences: Vec<_> = (fits.iter().take(MOST_FITS))
        .map(|fit| {
            format!("{} would fit{}", list(common.iter().chain(&fit.keys), "and"), fit.caveat)
        })
        .collect();
    sentences.dedup();
    if sentences.is_empty() {
        sentences.push(match frames.len() {
            _ if fewest == Some(0) => "the first frames fit the file, so the damage starts later or comes and goes".into(),
            ..LEAST_FRAMES => format!("{mismatch}too few of them differ to tell what would fit"),
            _ => format!("{mismatch}no other data ID, offset or profile fits; `nros-safety infer` searches more widely"),
        });
    }
    sentences
}

fn length_keys(lens: impl Iterator<Item = usize> + Clone) -> Vec<String> {
    match (lens.clone().min().unwrap_or(0), lens.max().unwrap_or(0)) {
        (min_len, max_len) if min_len == max_len => vec![format!("length = {max_len}")],
        (min_len, max_len) => vec![format!("min_len = {min_len}"), format!("max_len = {max_len}")],
    }
}

fn fault(channel: &Channel, frame: &[u8]) -> Option<Fault> {
    match &channel.protection {
        Protection::Profile(config) => {
            let part = channel.bytes().start..channel.bytes().end.min(frame.len());
            Framing::new(config).ok()?.read(frame.get(part)?).fault
        }
        Protection::Frame(_) => None,
        Protection::Custom(custom) => custom::fault(&custom.layout(), frame.get(..channel.len())?),
    }
}

fn is_swapped((status, expected, received): Fault) -> bool {
    status == Status::CrcFailure
        && [16, 32, 64].iter().any(|bits| expected.swap_bytes() >> (64 - bits) == received)
}

/// For each byte, the bits that hold the checksum or the profile's header.
fn header_masks(channel: &Channel, len: usize) -> Vec<u8> {
    let mask = |byte: usize| match &channel.protection {
        Protection::Frame(_) => 0,
        Protection::Custom(custom) => custom.layout().places().checksum.bits_in(byte),
        Protection::Profile(config) => {
            let start = channel.bytes().start + channel.format().placement.offset as usize;
            if (start..start + config.profile.header_len()).contains(&byte) { 0xff } else { 0 }
        }
    };
    (0..len).map(mask).collect()
}

fn blank_header(filler: u8) -> String {
    format!(
        "the header is blank, always {filler:#04X}, so the sender does not protect this message"
    )
}

/// The byte that stands where the checksum should be.
fn blank_filler(masks: &[u8], frames: &[&[u8]]) -> Option<u8> {
    let is_all = |filler: u8, frame: &[u8]| {
        frame.iter().zip(masks).all(|(byte, mask)| (byte ^ filler) & mask == 0)
    };
    let has_header = masks.iter().any(|&mask| mask != 0);
    [0, 0xff]
        .into_iter()
        .find(|&filler| has_header && nearly_all(frames, |frame| is_all(filler, frame)))
}
