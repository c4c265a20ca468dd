//! Other data IDs, offsets and byte ranges, in the channel's own profile and in every other.

use super::search::{ANY_LIST_FITS, Fault, Fit, hex_list, list_of, nearly_all, solve};
use super::someip;
use crate::capture::SomeipHeader;
use crate::channel_file::{Channel, Protection};
use nros_safety::Status;
use nros_safety::autosar::{
    Config, DataIdMode, Framing, MessageType, Method, Profile, SomeipCoverage,
};
use std::ops::Range;

const ONE_OF_A_CLASS: &str = "; an 8-bit CRC cannot tell that data ID from 255 others";

pub fn fits(channel: &Channel, frames: &[&[u8]]) -> Vec<Fit> {
    let len = frames[0].len();
    let own = match &channel.protection {
        Protection::Profile(config) => Some(config),
        _ => None,
    };
    let is_padded = len == usize::from(channel.format().padded_len);
    let keeps_range = own.is_some() && (is_padded || channel.bytes() != (0..channel.len()));
    let own_part = if keeps_range && channel.bytes().end <= len { channel.bytes() } else { 0..len };
    let mut search = Search { own, own_part: own_part.clone(), frames, fits: Vec::new() };
    if let Some(own) = own {
        for part in (0..len).flat_map(|first| (first + 1..=len).map(move |end| first..end)) {
            search.try_as_it_is(own, &part);
        }
        search.try_as_it_is(&Config { invert_crc: !own.invert_crc, ..*own }, &own_part);
        search.try_data_ids(own, &own_part);
    }
    for part in [Some(own_part.clone()), (own_part != (0..len)).then_some(0..len)].iter().flatten()
    {
        let counter_nibble = liveliest_nibble(frames, part);
        for profile in Profile::ALL {
            for config in placements(profile, own, 0..part.len(), counter_nibble) {
                search.try_data_ids(&config, part);
            }
        }
    }
    search.fits
}

pub fn someip_fits(own: &Config, messages: &[&[u8]]) -> Vec<Fit> {
    /// How far into the payload a header is looked for.
    const FURTHEST: usize = 64;
    let whole = 0..usize::MAX;
    let mut search =
        Search { own: Some(own), own_part: whole.clone(), frames: messages, fits: Vec::new() };
    search.try_data_ids(own, &whole);
    search.try_as_it_is(&Config { invert_crc: !own.invert_crc, ..*own }, &whole);
    let end = messages.iter().map(|message| message.len()).min().unwrap_or(0).min(16 + FURTHEST);
    let is_response = SomeipHeader::read(messages[0]).is_some_and(|header| header.is_response());
    let message_type = if is_response { MessageType::Response } else { MessageType::Request };
    for &coverage in SomeipCoverage::ALL {
        let start = someip::start(coverage);
        // SOME/IP's own session ID rises too.
        let counter_nibble = liveliest_nibble(messages, &(16..end)) + 2 * (16 - start) as u32;
        for profile in Profile::ALL {
            for mut config in
                placements(profile, Some(own), 16 - start..end - start, counter_nibble)
            {
                config.someip = Some(coverage);
                if profile.name().ends_with('m') {
                    config.method = Method { message_type, ..Method::default() };
                }
                search.try_data_ids(&config, &whole);
            }
        }
    }
    search.fits
}

fn has_list(profile: &Profile) -> bool {
    matches!(profile.name(), "2" | "22")
}

fn has_modes(profile: &Profile) -> bool {
    matches!(profile.name(), "1" | "11")
}

/// Some of these the library will refuse.
fn placements(
    profile: &'static Profile,
    own: Option<&Config>,
    places: Range<usize>,
    counter_nibble: u32,
) -> Vec<Config> {
    let mut plain = Config::new(profile);
    match own {
        _ if has_list(profile) => plain.data_id_list = own.map_or([0; 16], |own| own.data_id_list),
        Some(own) => plain.data_id = own.data_id,
        None => {}
    }
    let offsets = places.map(|byte| 8 * byte as u32);
    let mut configs: Vec<_> =
        offsets.clone().map(|offset_bits| Config { offset_bits, ..plain }).collect();
    if has_modes(profile) {
        // Their CRC passes wherever the counter is said to be, so the counter's place is looked for.
        let counter_offset_bits = 4 * counter_nibble;
        configs.retain(|config| config.offset_bits + 8 == counter_offset_bits);
        let apart = offsets.filter(|crc| crc + 8 != counter_offset_bits);
        configs.extend(apart.map(|crc_offset_bits| Config {
            crc_offset_bits,
            counter_offset_bits,
            ..plain
        }));
        let in_mode = |config: Config, data_id_mode| {
            let has_own_nibble = data_id_mode == DataIdMode::Nibble
                && config.crc_offset_bits + config.counter_offset_bits > 0;
            let data_id_nibble_offset_bits =
                if has_own_nibble { counter_offset_bits ^ 4 } else { 0 };
            Config { data_id_mode, data_id_nibble_offset_bits, ..config }
        };
        return configs
            .into_iter()
            .flat_map(|config| DataIdMode::ALL.iter().map(move |&mode| in_mode(config, mode)))
            .collect();
    }
    configs
}

/// The one that most often rises by one.
fn liveliest_nibble(frames: &[&[u8]], part: &Range<usize>) -> u32 {
    let nibble =
        |frame: &[u8], place: usize| frame[part.start + place / 2] >> (place % 2 * 4) & 0xf;
    let rises = |&place: &usize| {
        frames
            .windows(2)
            .filter(|pair| nibble(pair[0], place) + 1 == nibble(pair[1], place))
            .count()
    };
    (0..2 * part.len()).rev().max_by_key(rises).unwrap_or(0) as u32
}

struct Search<'a> {
    /// `None` for a custom layout.
    own: Option<&'a Config>,
    own_part: Range<usize>,
    frames: &'a [&'a [u8]],
    fits: Vec<Fit>,
}

/// What `config` finds in a frame of any length. `None` if it cannot take one of this length.
pub fn fault(config: &Config, part: &Range<usize>, frame: &[u8]) -> Option<Option<Fault>> {
    let frame = &frame[part.start..part.end.min(frame.len())];
    let len = frame.len() - config.someip.map_or(0, someip::start);
    let fault =
        Framing::new(&Config { min_len: len, max_len: len, ..*config }).ok()?.read(frame).fault;
    let is_for_other_client = |&(status, expected, received): &Fault| {
        config.someip.is_some() && status == Status::WrongMethod && (expected ^ received) >> 28 == 0
    };
    Some(fault.filter(|fault| !is_for_other_client(fault)))
}

impl<'a> Search<'a> {
    fn try_as_it_is(&mut self, config: &Config, part: &Range<usize>) -> bool {
        let is_fit = nearly_all(self.frames, |frame| fault(config, part, frame) == Some(None));
        if is_fit {
            let is_new_id = self.own.is_none_or(|own| own.data_id != config.data_id);
            let is_open =
                is_new_id && has_modes(config.profile) && config.data_id_mode == DataIdMode::Both;
            self.add(config, part, if is_open { ONE_OF_A_CLASS } else { "" });
        }
        is_fit
    }

    fn try_data_ids(&mut self, config: &Config, part: &Range<usize>) {
        if self.try_as_it_is(config, part) {
            return;
        } else if has_list(config.profile) {
            return self.try_lists(config, part).unwrap_or(());
        }
        let starts = match config.data_id_mode {
            DataIdMode::Nibble => (0..16).map(|nibble| nibble << 8).collect(),
            DataIdMode::Low => vec![0],
            _ => vec![config.data_id & 0xffff],
        };
        // Two frames, since mode alt shows one byte in each. Some may be damaged.
        for (start, pair) in starts
            .into_iter()
            .flat_map(|start| self.frames.chunks(2).take(3).map(move |pair| (start, pair)))
        {
            let data_id = pair.iter().try_fold(start, |data_id, frame| {
                data_id_for(&Config { data_id, ..*config }, part, frame)
            });
            if data_id
                .is_some_and(|data_id| self.try_as_it_is(&Config { data_id, ..*config }, part))
            {
                return;
            }
        }
    }

    fn try_lists(&mut self, config: &Config, part: &Range<usize>) -> Option<()> {
        // The library refuses a list of zeros, so the entries that are not asked for are ones.
        let with_entry = |counter: usize, entry: u32, frame| {
            let mut data_id_list = [1; 16];
            data_id_list[counter] = entry as u8;
            fault(&Config { data_id_list, ..*config }, part, frame)
        };
        with_entry(0, 1, self.frames[0])?;
        let header =
            part.start + config.someip.map_or(0, someip::start) + config.offset_bits as usize / 8;
        let need = |frame: &&'a [u8]| {
            let counter = frame.get(header + 1)? & 0xf;
            Some((counter.into(), solve(0, 8, |entry| with_entry(counter.into(), entry, frame))?))
        };
        let (list, is_confirmed) = list_of(&self.frames.iter().map(need).collect::<Vec<_>>(), 16)?;
        let is_own_layout = self.own.is_some_and(|own| {
            own.profile.name() == config.profile.name() && own.offset_bits == config.offset_bits
        });
        let data_id_list = std::array::from_fn(|counter| list[counter] as u8);
        (is_confirmed || is_own_layout).then(|| {
            self.add(
                &Config { data_id_list, ..*config },
                part,
                if is_confirmed { "" } else { ANY_LIST_FITS },
            )
        })
    }

    fn add(&mut self, fit: &Config, part: &Range<usize>, caveat: &'static str) {
        let blank = Config::new(fit.profile);
        let own = self.own.unwrap_or(&blank);
        let is_new_profile = self.own.is_none_or(|own| own.profile.name() != fit.profile.name());
        let number = |key: &str, of: fn(&Config) -> u32| {
            (of(fit) != of(own), format!("{key} = {}", of(fit)))
        };
        let keys = [
            (is_new_profile, format!("profile = {:?}", fit.profile.name())),
            (*part != self.own_part, format!("bytes = [{}, {}]", part.start, part.end - 1)),
            number("offset_bits", |config| config.offset_bits),
            number("crc_offset_bits", |config| config.crc_offset_bits),
            number("counter_offset_bits", |config| config.counter_offset_bits),
            number("data_id_nibble_offset_bits", |config| config.data_id_nibble_offset_bits),
            (
                fit.data_id_mode != own.data_id_mode,
                format!("data_id_mode = {:?}", fit.data_id_mode.name()),
            ),
            (fit.invert_crc != own.invert_crc, format!("invert_crc = {}", fit.invert_crc)),
            match has_list(fit.profile) {
                true => (
                    fit.data_id_list != own.data_id_list,
                    format!("data_id_list = {}", hex_list(fit.data_id_list.map(u32::from))),
                ),
                false => (fit.data_id != own.data_id, format!("data_id = {:#X}", fit.data_id)),
            },
        ];
        let mut keys: Vec<_> =
            keys.into_iter().filter(|(differs, _)| *differs).map(|(_, key)| key).collect();
        if fit.someip.is_some() {
            keys.extend(someip::coverage_key(own, fit));
            keys.extend(someip::lengths(own, fit, self.frames));
        }
        if self.fits.iter().all(|known| known.keys != keys) {
            self.fits.push(Fit { keys, caveat });
        }
    }
}

fn data_id_for(config: &Config, part: &Range<usize>, frame: &[u8]) -> Option<u32> {
    let fault_with = |data_id| fault(&Config { data_id, ..*config }, part, frame);
    match fault_with(config.data_id)? {
        None => Some(config.data_id),
        Some((Status::WrongDataId, _, received)) if !has_modes(config.profile) => {
            Some(received as u32)
        }
        Some(_) => solve(config.data_id, 16, fault_with),
    }
}
