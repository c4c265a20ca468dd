//! The library's errors, as the key at fault and what it may be.

use super::MAX_LEN;
use super::address::payload_offset_bits;
use super::model::{Channel, Lines, Protection};
use super::settings::bits_hint;
use crate::remark::Remark;
use crate::words::{self, count};
use nros_safety::Error;
use nros_safety::autosar::{self, DataIdMode, Profile};
use nros_safety::bus::Options;
use nros_safety::supervision::{StateLimits, StateMachineConfig};
use nros_safety::wire::custom;

pub const ONLY_FOR_CRCS: &str = "is only for the checksums \"crc8\" and \"crc16\"";

pub struct Refusal {
    key: &'static str,
    /// Goes on from the key's name.
    text: String,
}

impl Refusal {
    pub fn new(key: &'static str, text: impl Into<String>) -> Self {
        Self { key, text: text.into() }
    }

    pub fn remark(&self, lines: &Lines, owner: &str) -> Remark {
        Remark::at(lines.of(self.key), format!("{owner}: {} {}", self.key, self.text))
    }
}

pub fn length_varies(profile: &Profile) -> bool {
    !profile.has_fixed_length()
}

pub fn has_data_id_list(profile: &Profile) -> bool {
    matches!(profile.name(), "2" | "22")
}

pub fn has_method_word(profile: &Profile) -> bool {
    profile.name().ends_with('m')
}

pub fn has_movable_nibbles(profile: &Profile) -> bool {
    matches!(profile.name(), "1" | "11")
}

/// The header, and in the profiles with a 4-bit counter the byte that holds it.
pub fn shortest_len(profile: &Profile) -> usize {
    profile.header_len().max(2)
}

pub fn of(error: Error, channel: &Channel) -> Refusal {
    let of_protection = match &channel.protection {
        Protection::Profile(config) => of_profile(error, config, channel),
        Protection::Custom(custom) => of_custom(error, &custom.config()),
        Protection::Frame(_) => None,
    };
    let (key, text) = of_protection
        .or_else(|| of_options(error, &channel.options, channel.len()))
        .or_else(|| of_state_machine(error, &channel.options.state_machine?))
        .unwrap_or_else(|| ("settings", format!("cannot work: {}", error.meaning())));
    Refusal { key, text }
}

type Explained = Option<(&'static str, String)>;

fn of_options(error: Error, options: &Options, len: usize) -> Explained {
    let Options { period_ms, timeout_ms, first_timeout_ms, padded_len, .. } = *options;
    Some(match error {
        Error::BadBytes => {
            let len = if options.frame_len == 0 { len } else { options.frame_len };
            ("bytes", format!("must lie within the frame's {}", words::bytes(0..len)))
        }
        Error::BadPaddedLen if padded_len >= len => {
            ("padded_length", "is only for a frame of one length".into())
        }
        Error::BadPaddedLen => (
            "padded_length",
            format!("is {padded_len}, but must be from the length, {len}, to {MAX_LEN}"),
        ),
        Error::BadTimeoutMs if period_ms == u32::from(u16::MAX) => {
            ("period_ms", "is 65535, which leaves no room for a timeout; at most 65534 does".into())
        }
        Error::BadTimeoutMs if timeout_ms == 0 => (
            "period_ms",
            format!(
                "is {period_ms}, and three and a half periods are above the longest timeout; \
                     set a timeout_ms above the period and up to 65535"
            ),
        ),
        Error::BadTimeoutMs => (
            "timeout_ms",
            format!("is {timeout_ms}, but must be above period_ms, which is {period_ms}"),
        ),
        Error::BadFirstTimeoutMs if period_ms | timeout_ms == 0 => {
            ("first_timeout_ms", "needs period_ms or timeout_ms beside it".into())
        }
        Error::BadFirstTimeoutMs => (
            "first_timeout_ms",
            format!(
                "is {first_timeout_ms}, but must be at least the timeout, \
                     which is timeout_ms or else three and a half periods"
            ),
        ),
        _ => return None,
    })
}

fn of_state_machine(error: Error, config: &StateMachineConfig) -> Explained {
    let StateMachineConfig { init, valid, invalid, .. } = *config;
    let window = |limits: StateLimits, state: &str, longest: &str| {
        let least = limits.min_ok + limits.max_error;
        (
            limits.window_size,
            format!("from min_ok_{state} + max_error_{state} ({least}) to {longest}"),
        )
    };
    let valid_window = format!("window_size_valid ({})", valid.window_size);
    let at_least = |value, name: &str, bound: u8| (value, format!("at least {name} ({bound})"));
    let at_most = |value, name: &str, bound: u8| (value, format!("at most {name} ({bound})"));
    let (key, (value, allowed)) = match error {
        Error::BadWindowSizeInit => ("window_size_init", window(init, "init", &valid_window)),
        Error::BadWindowSizeValid => ("window_size_valid", window(valid, "valid", "16")),
        Error::BadWindowSizeInvalid => {
            ("window_size_invalid", window(invalid, "invalid", &valid_window))
        }
        Error::BadMinOkValid => ("min_ok_valid", (valid.min_ok, "at least 1".into())),
        Error::BadMinOkInit => ("min_ok_init", at_least(init.min_ok, "min_ok_valid", valid.min_ok)),
        Error::BadMinOkInvalid => {
            ("min_ok_invalid", at_least(invalid.min_ok, "min_ok_init", init.min_ok))
        }
        Error::BadMaxErrorInit => {
            ("max_error_init", at_most(init.max_error, "max_error_valid", valid.max_error))
        }
        Error::BadMaxErrorInvalid => {
            ("max_error_invalid", at_most(invalid.max_error, "max_error_init", init.max_error))
        }
        _ => return None,
    };
    Some((key, format!("is {value}, but must be {allowed}")))
}

fn of_profile(error: Error, config: &autosar::Config, channel: &Channel) -> Explained {
    let (profile, len) = (config.profile, channel.bytes().len());
    let (name, top) = (profile.name(), profile.top_counter());
    let only =
        |profiles: &str| format!("is only for profiles {profiles}, and this is profile {name}");
    let place = |bits: u32, multiple: u32, clear_of: &str| {
        let end = (8 * len as u32).saturating_sub(config.offset_bits);
        if has_movable_nibbles(profile) {
            format!("is {bits}, but must be a multiple of {multiple} below {end}{clear_of}")
        } else {
            only("1 and 11")
        }
    };
    let first_offset = config.someip.map_or(0, payload_offset_bits) as usize;
    let crc = format!(" that does not overlap the CRC in byte {}", config.crc_offset_bits / 8);
    Some(match error {
        Error::BadDataId if profile.top_counter() == 0 => {
            ("data_id", format!("is set, but profile {name} has none"))
        }
        Error::BadDataId if has_data_id_list(profile) => {
            ("data_id", format!("is not used in profile {name}, which has data_id_list; remove it"))
        }
        Error::BadDataId => {
            let limit = match config.data_id_mode {
                DataIdMode::Nibble => "0xFFF in mode \"nibble\"".into(),
                _ => format!("0xFFFF in profile {name}"),
            };
            ("data_id", format!("is {:#X}, but must be at most {limit}", config.data_id))
        }
        Error::BadDataIdMode if has_movable_nibbles(profile) => {
            ("data_id_mode", format!("must be \"both\" or \"nibble\" in profile {name}"))
        }
        Error::BadDataIdMode => ("data_id_mode", only("1 and 11")),
        Error::BadMaxLen => {
            let given = ["bytes", "length", "max_len"]
                .into_iter()
                .find(|key| channel.lines.keys.contains_key(key));
            let most = if channel.address.is_can() { MAX_LEN } else { usize::MAX };
            let (shortest, longest) = (shortest_len(profile), profile.max_len().min(most));
            let hint = if len > longest { bits_hint(len) } else { String::new() };
            let len = count(len, "byte");
            let text =
                format!("gives {len}, but profile {name} takes {shortest} to {longest}{hint}");
            (given.unwrap_or("min_len"), text)
        }
        Error::BadMinLen if length_varies(profile) => (
            "min_len",
            format!("is {}, but must be at most max_len ({})", config.min_len, config.max_len),
        ),
        Error::BadMinLen => (
            "min_len",
            format!("differs from max_len, but profile {name} has one length; use length"),
        ),
        Error::BadFrameLen => {
            ("length", "is above 65535; give a lower min_len and a max_len in its place".into())
        }
        Error::BadOffsetBits if 8 * len < first_offset + 8 * shortest_len(profile) => (
            if channel.lines.keys.contains_key("length") { "length" } else { "max_len" },
            format!(
                "is {len}, but must count 8 bytes of SOME/IP's header, and the profile's own {}",
                shortest_len(profile)
            ),
        ),
        Error::BadOffsetBits => {
            let (given, last) = (config.offset_bits, 8 * len.saturating_sub(shortest_len(profile)));
            (
                "offset_bits",
                format!(
                    "is {given}, but must be a multiple of 8 from {first_offset} to {last}, so that the header fits"
                ),
            )
        }
        Error::BadCrcOffsetBits => ("crc_offset_bits", place(config.crc_offset_bits, 8, "")),
        Error::BadCounterOffsetBits => {
            ("counter_offset_bits", place(config.counter_offset_bits, 4, &crc))
        }
        Error::BadDataIdNibbleOffsetBits => {
            let clear_of = format!("{crc} or the counter at bit {}", config.counter_offset_bits);
            ("data_id_nibble_offset_bits", place(config.data_id_nibble_offset_bits, 4, &clear_of))
        }
        Error::BadMaxDeltaCounter => (
            "max_delta_counter",
            format!("is {}, but must be at most {top} in profile {name}", config.max_delta_counter),
        ),
        Error::BadMaxNoNewOrRepeatedData if profile.synchronizes() => {
            ("max_no_new_or_repeated_data", format!("must be at most {top} in profile {name}"))
        }
        Error::BadMaxNoNewOrRepeatedData => ("max_no_new_or_repeated_data", only("1 and 2")),
        Error::BadSyncCounterInit => ("sync_counter_init", only("1 and 2")),
        Error::BadBeforeRelease42 => ("before_release_4_2", only("1 and 2")),
        Error::BadInvertCrc => ("invert_crc", only("1 and 11")),
        Error::BadSourceId => ("source_id", only("4m, 7m, 8m and 44m")),
        Error::BadMessageType => ("message_type", only("4m, 7m, 8m and 44m")),
        Error::BadMessageResult => {
            ("message_result", "must be \"ok\" unless message_type is \"response\"".into())
        }
        _ => return None,
    })
}

fn of_custom(error: Error, config: &custom::Config) -> Explained {
    let (bits, (first, last)) = (config.checksum.bits(), config.bytes);
    let is_crc = matches!(config.checksum, custom::Checksum::Crc8(_) | custom::Checksum::Crc16(_));
    let (widest, counter_values) = ((1_u32 << bits) - 1, 1 << config.counter_bits);
    let modulus = if config.counter_modulus == 0 { counter_values } else { config.counter_modulus };
    let too_wide =
        |value: u16| format!("is {value:#X}, but must be at most {widest:#X} with this checksum");
    let covered = format!("the covered bits {} to {}", 8 * first, 8 * last + 7);
    let at = config.checksum_offset_bits;
    Some(match error {
        Error::BadBytes if last < config.len => {
            ("bytes", "must hold more than the checksum itself".into())
        }
        Error::BadChecksumOffsetBits => {
            let allowed = match bits {
                0 => "left out, since there is no checksum".into(),
                4 => format!("a multiple of 4 among {covered}"),
                _ => format!(
                    "a multiple of 8 that leaves room for {bits} bits in the frame's {}",
                    8 * config.len
                ),
            };
            ("checksum_offset_bits", format!("is {at}, but must be {allowed}"))
        }
        Error::BadChecksumBigEndian => {
            ("checksum_big_endian", "is only for the checksum \"crc16\"".into())
        }
        Error::BadCrcStart if is_crc => ("crc_start", too_wide(config.crc_start)),
        Error::BadCrcStart => ("crc_start", ONLY_FOR_CRCS.into()),
        Error::BadPrepended => ("prepended", ONLY_FOR_CRCS.into()),
        Error::BadAppended if is_crc => {
            ("appended", format!("must have at most {} bytes", custom::MAX_APPENDED))
        }
        Error::BadAppended => ("appended", ONLY_FOR_CRCS.into()),
        Error::BadConstant => ("constant", too_wide(config.constant)),
        Error::BadConstants if config.constant != 0 => {
            ("constants", "stands in the place of constant; give only one of them".into())
        }
        Error::BadConstants if config.counter_bits == 0 => {
            ("constants", "needs a counter; set counter_bits".into())
        }
        Error::BadConstants => (
            "constants",
            format!(
                "must have {modulus} entries, one for each counter value, of at most {widest:#X}"
            ),
        ),
        Error::BadCounterBits => {
            ("counter_bits", "must be from 2 to 8 in a channel that has a counter".into())
        }
        Error::BadCounterModulus => (
            "counter_modulus",
            format!("is {modulus}, but must be from 2 to {counter_values} with these counter_bits"),
        ),
        Error::BadCounterStep => (
            "counter_step",
            format!(
                "is {}, but must be below the counter's modulus, {modulus}",
                config.counter_step
            ),
        ),
        Error::BadMaxDeltaCounter => {
            let step = config.counter_step.max(1);
            let values = (1..modulus)
                .find(|steps| (steps * step).is_multiple_of(modulus))
                .unwrap_or(modulus);
            (
                "max_delta_counter",
                format!(
                    "is {}, but must be below the {values} values that the counter takes",
                    config.max_delta_counter
                ),
            )
        }
        Error::BadCounterPlace => {
            let checksum = match bits {
                0 => String::new(),
                _ => format!(" and not overlap the checksum in bits {at} to {}", at + bits - 1),
            };
            let (given, width) = (config.counter_offset_bits, config.counter_bits);
            (
                "counter_offset_bits",
                format!(
                    "is {given}, but the counter's {width} bits must lie among {covered}{checksum}"
                ),
            )
        }
        _ => return None,
    })
}
