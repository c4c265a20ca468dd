//! Other constants, places and byte ranges for a custom layout.

use super::search::{ANY_LIST_FITS, Fault, Fit, hex_list, list_of, nearly_all, solve};
use crate::channel_file::{Channel, Protection};
use nros_safety::wire::custom::{Config, Layout};

pub fn fault(layout: &Layout, frame: &[u8]) -> Option<Fault> {
    layout.read(frame).err().map(|fault| (fault.status, fault.expected, fault.received))
}

pub fn fits(channel: &Channel, frames: &[&[u8]]) -> Vec<Fit> {
    let Protection::Custom(custom) = &channel.protection else { return Vec::new() };
    let given = custom.config();
    let is_padded = frames[0].len() == usize::from(channel.format().padded_len);
    let len = if is_padded { given.len } else { frames[0].len() };
    let frames: Vec<_> = frames.iter().map(|frame| &frame[..len]).collect();
    let is_whole = given.bytes == (0, given.len - 1);
    let own =
        Config { len, bytes: if is_whole { (0, len.max(1) - 1) } else { given.bytes }, ..given };

    let passes = |config: &Config| {
        Layout::new(config)
            .is_ok_and(|layout| nearly_all(&frames, |frame| layout.read(frame).is_ok()))
    };
    let fit = |config: &Config| Fit { keys: changed_keys(&own, config), caveat: "" };
    let places = (0..8 * len as u32)
        .step_by(4)
        .map(|checksum_offset_bits| Config { checksum_offset_bits, ..own });
    let ranges = (0..len)
        .flat_map(|first| (first..len).map(move |last| Config { bytes: (first, last), ..own }));
    let mut fits: Vec<_> =
        places.clone().chain(ranges).filter(passes).map(|config| fit(&config)).collect();
    for place in places.map(|place| Config { constants: &[], ..place }) {
        let constants = frames.iter().take(3).filter_map(|frame| constant_for(&place, frame));
        fits.extend(
            constants
                .map(|constant| Config { constant, ..place })
                .find(passes)
                .map(|config| fit(&config)),
        );
    }
    fits.extend(other_constants(&own, &frames));
    fits
}

fn constant_for(config: &Config, frame: &[u8]) -> Option<u16> {
    let fault_with = |constant: u32| {
        Some(fault(&Layout::new(&Config { constant: constant as u16, ..*config }).ok()?, frame))
    };
    let constant = match config.checksum.bits() {
        16 => solve(0, 16, fault_with),
        // A sum is not linear in its bits.
        bits => (0..1 << bits).find(|&constant| fault_with(constant) == Some(None)),
    };
    constant.map(|constant| constant as u16)
}

fn other_constants(own: &Config, frames: &[&[u8]]) -> Option<Fit> {
    let plain = Config { constants: &[], ..*own };
    let layout = Layout::new(&plain).ok().filter(|_| own.counter_bits > 0)?;
    let need = |frame: &&[u8]| Some((layout.counter(frame)?, constant_for(&plain, frame)?.into()));
    let needs: Vec<_> = frames.iter().map(need).collect();
    let (constants, is_confirmed) = list_of(&needs, usize::from(layout.places().top_counter) + 1)?;
    let keys = vec![format!("constants = {}", hex_list(constants))];
    (is_confirmed || !own.constants.is_empty())
        .then_some(Fit { keys, caveat: if is_confirmed { "" } else { ANY_LIST_FITS } })
}

fn changed_keys(own: &Config, fit: &Config) -> Vec<String> {
    let keys = [
        (fit.bytes != own.bytes, format!("bytes = [{}, {}]", fit.bytes.0, fit.bytes.1)),
        (
            fit.checksum_offset_bits != own.checksum_offset_bits,
            format!("checksum_offset_bits = {}", fit.checksum_offset_bits),
        ),
        (
            (fit.constant, fit.constants) != (own.constant, own.constants),
            format!("constant = {:#X}", fit.constant),
        ),
    ];
    keys.into_iter().filter(|(differs, _)| *differs).map(|(_, key)| key).collect()
}
