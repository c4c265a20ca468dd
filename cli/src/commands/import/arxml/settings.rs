//! The settings of a profile and its state machine, which Classic and Adaptive name alike.

use super::element::Element;
use crate::channel_file::{has_method_word, has_movable_nibbles, length_varies};
use crate::commands::import::findings::{Candidate, Cause};
use crate::commands::import::layout::{self, USUAL_PLACES};
use crate::words::{excerpt, list};
use nros_safety::autosar::{Config, DataIdMode, Profile};
use nros_safety::supervision::{StateLimits, StateMachineConfig};

/// Elements that hold settings. The first that has a value wins.
#[derive(Clone)]
pub struct Settings<'a>(pub Vec<Element<'a>>);

/// Where a header lies if the description does not say.
#[derive(Clone, Copy)]
pub struct UsualOffset {
    pub bits: u32,
    /// Whether this kind of description should have said.
    pub is_guess: bool,
}

/// All that a receiver may choose for itself.
#[derive(Clone, Copy, PartialEq)]
pub struct Limits {
    max_delta_counter: u32,
    sync_counter_init: u8,
    max_no_new_or_repeated_data: u8,
    state_machine: Option<StateMachineConfig>,
}

impl Limits {
    pub fn apply(self, Candidate { config, options, .. }: &mut Candidate) {
        config.max_delta_counter = self.max_delta_counter;
        config.sync_counter_init = self.sync_counter_init;
        config.max_no_new_or_repeated_data = self.max_no_new_or_repeated_data;
        options.state_machine = self.state_machine;
    }
}

impl<'a> Settings<'a> {
    fn first<T>(
        &self,
        get: impl Fn(Element<'a>) -> Result<Option<T>, Cause>,
    ) -> Result<Option<T>, Cause> {
        self.0.iter().find_map(|&layer| get(layer).transpose()).transpose()
    }

    fn number(&self, tag: &str) -> Result<Option<u32>, Cause> {
        self.first(|layer| layer.number(tag))
    }

    fn flag(&self, tag: &str) -> Result<bool, Cause> {
        Ok(self.first(|layer| layer.flag(tag))? == Some(true))
    }

    pub fn milliseconds(&self, tag: &str) -> Result<Option<u32>, Cause> {
        self.first(|layer| layer.milliseconds(tag))
    }

    fn len(&self, tag: &str) -> Result<Option<usize>, Cause> {
        let bits = self.number(tag)?.filter(|&bits| bits > 0);
        bits.map(|bits| layout::whole_bytes(bits, tag)).transpose()
    }

    pub fn profile(&self) -> Result<&'static Profile, Cause> {
        let name = self.first(|layer| match layer.tag() {
            "END-TO-END-PROFILE" => layer.text_at("CATEGORY"),
            _ => layer.text_at("PROFILE-NAME"),
        })?;
        layout::profile(name.ok_or("it names no profile")?)
    }

    /// The shortest and the longest that is covered, in bytes, as far as they are stated.
    pub fn lengths(&self) -> Result<[Option<usize>; 2], Cause> {
        let (profile, len) = (self.profile()?, self.len("DATA-LENGTH")?);
        if len.is_some() && !length_varies(profile) {
            return Ok([len; 2]);
        }
        // The largest number is a common way to say that there is no limit.
        let most = self.number("MAX-DATA-LENGTH")?.filter(|&bits| bits > 0);
        let most = most.map(|bits| (bits as usize / 8).min(profile.max_len()));
        Ok(match [self.len("MIN-DATA-LENGTH")?, most] {
            [None, None] => [len; 2],
            both => both,
        })
    }

    /// All but the lengths and a receiver's limits.
    pub fn config(&self, usual: UsualOffset, doubts: &mut Vec<String>) -> Result<Config, Cause> {
        let mut config = Config::new(self.profile()?);
        layout::set_data_ids(&mut config, &self.data_ids()?)?;
        if has_method_word(config.profile) {
            config.method.source_id = self.number("SOURCE-ID")?.unwrap_or_else(|| {
                doubts.push("The files give no SOURCE-ID; 0 was taken.".into());
                0
            });
        }
        let behavior = self.first(|layer| layer.text_at("PROFILE-BEHAVIOR"))?;
        config.before_release_4_2 =
            config.profile.synchronizes() && behavior.is_some_and(|name| name.starts_with("PRE"));
        if has_movable_nibbles(config.profile) {
            self.set_nibbles(&mut config, usual, doubts)?;
        } else {
            config.offset_bits = self.offset_bits(config.profile, usual, doubts)?;
        }
        Ok(config)
    }

    fn data_ids(&self) -> Result<Vec<u32>, Cause> {
        let numbers =
            |list: &Element| list.all("DATA-ID").into_iter().map(Element::as_number).collect();
        let lists = self.0.iter().flat_map(|layer| layer.all("DATA-IDS"));
        let mut lists = lists.map(|list| numbers(&list)).collect::<Result<Vec<Vec<_>>, Cause>>()?;
        lists.dedup();
        if lists.len() > 1 {
            return Err("its data IDs differ, in variants or in several files".into());
        }
        Ok(lists.pop().unwrap_or_default())
    }

    fn offset_bits(
        &self,
        profile: &Profile,
        usual: UsualOffset,
        doubts: &mut Vec<String>,
    ) -> Result<u32, Cause> {
        if let Some(offset) = self.number("OFFSET")? {
            return Ok(offset);
        }
        if let Some(crc) = self.number("CRC-OFFSET")? {
            let (crc_byte, counter_byte) = layout::header_places(profile);
            let start = |bit: u32, byte: usize| bit.checked_sub(8 * byte as u32);
            let counter = self.number("COUNTER-OFFSET")?.map(|bit| start(bit, counter_byte));
            let start = start(crc, crc_byte).filter(|&a| counter.is_none_or(|b| b == Some(a)));
            return start.ok_or_else(|| {
                format!(
                    "its CRC-OFFSET and COUNTER-OFFSET are not those of profile {}",
                    profile.name()
                )
            });
        }
        if let Some(shifted) = self.number("UPPER-HEADER-BITS-TO-SHIFT")? {
            return Ok(shifted);
        }
        if usual.is_guess {
            doubts.push(format!("The files give no OFFSET; {} was taken.", usual.bits));
        }
        Ok(usual.bits)
    }

    /// ARXML counts these places from the first covered byte, and the library from the offset.
    fn set_nibbles(
        &self,
        config: &mut Config,
        usual: UsualOffset,
        doubts: &mut Vec<String>,
    ) -> Result<(), Cause> {
        let mut missing = Vec::new();
        config.data_id_mode = match self.first(|layer| layer.text_at("DATA-ID-MODE"))? {
            Some("ALL-16-BIT") => DataIdMode::Both,
            Some("ALTERNATING-8-BIT") => DataIdMode::Alt,
            Some("LOWER-8-BIT") => DataIdMode::Low,
            Some("LOWER-12-BIT") => DataIdMode::Nibble,
            Some(other) => layout::data_id_mode(
                layout::number(other, "")
                    .map_err(|_| format!("its DATA-ID-MODE {:?} is unknown", excerpt(other)))?,
            )?,
            None => {
                missing.push("DATA-ID-MODE");
                DataIdMode::Both
            }
        };
        let offset = self.number("OFFSET")?.filter(|&bits| bits > 0);
        config.offset_bits = offset.unwrap_or(usual.bits);
        let used = if config.data_id_mode == DataIdMode::Nibble { 3 } else { 2 };
        let tags = ["CRC-OFFSET", "COUNTER-OFFSET", "DATA-ID-NIBBLE-OFFSET"];
        let (mut places, mut is_ambiguous) = (USUAL_PLACES, false);
        let stated =
            tags[..used].iter().map(|tag| self.number(tag)).collect::<Result<Vec<_>, _>>()?;
        let is_absolute = stated.iter().flatten().all(|&bit| bit >= config.offset_bits);
        if !is_absolute && offset.is_none() {
            // The caller refuses a header that lies in SOME/IP's own.
            config.offset_bits = 0;
        }
        for ((place, bit), tag) in places.iter_mut().zip(stated).zip(tags) {
            match bit {
                Some(bit) => {
                    *place = bit - if is_absolute { config.offset_bits } else { 0 };
                    is_ambiguous = offset.is_some();
                }
                None if usual.is_guess || usual.bits == 0 => missing.push(tag),
                None => {}
            }
        }
        if is_ambiguous {
            doubts.push(format!(
                "It has both an OFFSET and a CRC-OFFSET, which was taken to count from the {}.",
                if is_absolute { "first protected byte" } else { "OFFSET" }
            ));
        }
        if !missing.is_empty() {
            doubts.push(format!("The files give no {}; the usual was taken.", list(missing, "or")));
        }
        layout::set_places(config, places)
    }

    pub fn limits(&self, doubts: &mut Vec<String>) -> Result<Limits, Cause> {
        let profile = self.profile()?;
        let (top, synchronizes) = (profile.top_counter(), profile.synchronizes());
        // MAX-DELTA-COUNTER is the largest jump, and MAX-DELTA-COUNTER-INIT one less.
        let largest_jump = self.first(|layer| {
            let initial = layer.number("MAX-DELTA-COUNTER-INIT")?;
            let initial = initial.filter(|_| synchronizes || layer.tag() == "END-TO-END-PROFILE");
            let jump = initial.map(|initial| initial.saturating_add(synchronizes.into()));
            Ok(layer.number("MAX-DELTA-COUNTER")?.or(jump))
        })?;
        let of_1_and_2 = |tag, most: u32| {
            Ok::<_, Cause>(self.number(tag)?.filter(|_| synchronizes).unwrap_or(0).min(most) as u8)
        };
        if self.flag("DISABLE-END-TO-END-CHECK")? {
            doubts.push("A receiver has its check switched off, but this channel checks.".into());
        }
        Ok(Limits {
            max_delta_counter: largest_jump
                .unwrap_or(0)
                .saturating_sub(synchronizes.into())
                .min(top),
            sync_counter_init: of_1_and_2("SYNC-COUNTER-INIT", 255)?,
            max_no_new_or_repeated_data: of_1_and_2("MAX-NO-NEW-OR-REPEATED-DATA", top)?,
            state_machine: self.state_machine(doubts)?,
        })
    }

    fn state_machine(&self, doubts: &mut Vec<String>) -> Result<Option<StateMachineConfig>, Cause> {
        if self.flag("DISABLE-END-TO-END-STATE-MACHINE")? {
            return Ok(None);
        }
        let mut missing = Vec::new();
        let mut limits = |state: &str, default: StateLimits| {
            let mut limit = |stem: &str, default: u8| {
                let tag = format!("{stem}-{state}");
                let given = self.first(|layer| match layer.number(&tag)? {
                    // Up to release 4.4, all states share one window.
                    None if stem == "WINDOW-SIZE" => layer.number(stem),
                    given => Ok(given),
                })?;
                missing.extend(given.is_none().then_some(tag));
                Ok::<_, Cause>(given.map_or(default, |number| number.min(255) as u8))
            };
            Ok::<_, Cause>(StateLimits {
                window_size: limit("WINDOW-SIZE", default.window_size)?,
                min_ok: limit("MIN-OK-STATE", default.min_ok)?,
                max_error: limit("MAX-ERROR-STATE", default.max_error)?,
            })
        };
        let default = StateMachineConfig::DEFAULT;
        let compatibility =
            self.first(|layer| layer.follow("E-2-E-PROFILE-COMPATIBILITY-PROPS-REF"))?;
        let compatibility = Settings(compatibility.into_iter().collect());
        let is_extended = compatibility.flag("TRANSIT-TO-INVALID-EXTENDED")?;
        let mut config = StateMachineConfig {
            init: limits("INIT", default.init)?,
            valid: limits("VALID", default.valid)?,
            invalid: limits("INVALID", default.invalid)?,
            clear_to_invalid: self.flag("CLEAR-FROM-VALID-TO-INVALID")?,
            transit_to_invalid_extended: is_extended,
            // As in release 4.3, and as AUTOSAR's own library has it since.
            keep_window_on_error: !is_extended,
        };
        match missing.len() {
            0 => {}
            9 => config.keep_window_on_error = default.keep_window_on_error,
            _ => doubts
                .push(format!("The files give no {}; the default was taken.", list(missing, "or"))),
        }
        if compatibility.flag("COMBINED-NO-DATA-INIT-COUNT")? {
            doubts.push("The state machine here has no COMBINED-NO-DATA-INIT-COUNT.".into());
        }
        Ok(Some(config))
    }
}
