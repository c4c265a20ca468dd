//! What a user says about one channel of a bus.

use super::engine::{self, Engine};
use super::table::{Format, RECEIVES, Row, SENDS};
use crate::Error;
use crate::crc::CRC8_INVERTING_LEAD;
use crate::error::{attempt, ensure};
use crate::sequence::{counter::CounterRule, ring::Ring};
use crate::supervision::{StateMachineConfig, StateRule, Window};
use crate::wire::autosar::{self, Placement};
use crate::wire::custom;
use core::marker::PhantomData;

/// What a first timeout is longer by, unless it is set: the time that a sender gets to boot.
const BOOT_MS: u32 = 1_000;

/// What a node does with a channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Direction {
    /// It sends and receives it.
    #[default]
    Both,
    /// It only sends it, so nothing is supervised.
    Send,
    /// It only receives it.
    Receive,
}

/// What a channel has besides its protection. A number left zero gives its default. No time may be
/// longer than 65,535 ms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The frame's ID.
    pub id: u32,
    /// What this node does with it.
    pub direction: Direction,
    /// The time from one frame to the next.
    pub period_ms: u32,
    /// The longest silence. The default is three and a half periods, and no limit without a period.
    pub timeout_ms: u32,
    /// The same until a first frame has come intact and in sequence. The default is a second more.
    pub first_timeout_ms: u32,
    /// Frames are usable only while it is valid. Its windows hold up to 16.
    pub state_machine: Option<StateMachineConfig>,
    /// For a profile that protects a part of the frame: where that starts. Its offsets count from here.
    pub first_byte: usize,
    /// For the same: the whole frame's length. The default is the end of the part.
    pub frame_len: usize,
    /// The length that padding gives the frame. The default is the next that CAN FD has.
    pub padded_len: usize,
}

impl Options {
    /// A channel in both directions, with the default state machine and no times.
    pub const fn new(id: u32) -> Self {
        Self {
            id,
            direction: Direction::Both,
            period_ms: 0,
            timeout_ms: 0,
            first_timeout_ms: 0,
            state_machine: Some(StateMachineConfig::DEFAULT),
            first_byte: 0,
            frame_len: 0,
            padded_len: 0,
        }
    }

    /// The period, the timeout and the first timeout.
    pub(crate) const fn times(&self) -> Result<[u16; 3], Error> {
        const LONGEST: u32 = u16::MAX as u32;
        let period = self.period_ms;
        ensure!(period <= LONGEST, BadPeriodMs);
        let timeout = if self.timeout_ms == 0 { 3 * period + period / 2 } else { self.timeout_ms };
        ensure!(timeout <= LONGEST && (timeout > period || timeout == 0), BadTimeoutMs);
        let first = match self.first_timeout_ms {
            0 if timeout == 0 => 0,
            0 => LONGEST - LONGEST.saturating_sub(timeout + BOOT_MS),
            first => first,
        };
        ensure!(
            timeout <= first && first <= LONGEST && (timeout == 0) == (first == 0),
            BadFirstTimeoutMs
        );
        let is_watched = !matches!(self.direction, Direction::Send);
        Ok(if is_watched {
            [period as u16, timeout as u16, first as u16]
        } else {
            [period as u16, 0, 0]
        })
    }
}

/// The length in which CAN FD carries this many bytes.
pub(super) const fn padded(len: usize) -> usize {
    match len {
        9..=24 => (len + 3) & !3,
        25..=64 => (len + 15) & !15,
        _ => len,
    }
}

#[derive(Clone, Copy, Debug)]
enum Detail<'a> {
    DataIdList([u8; 16]),
    Custom(custom::Layout<'a>),
}

/// One channel of a bus, checked. It can be a constant.
#[derive(Clone, Copy, Debug)]
pub struct Description<'a> {
    engine: &'static Engine,
    format: Format,
    detail: Detail<'a>,
    id: u32,
    key: u32,
    times: [u16; 3],
    direction: Direction,
}

impl<'a> Description<'a> {
    /// A channel with an AUTOSAR profile. The error names the field that cannot work.
    pub const fn profile(config: &autosar::Config, options: &Options) -> Result<Self, Error> {
        attempt!(config.check());
        ensure!(config.someip.is_none() && config.profile.is_standard(), BadSomeip);
        let (placement, first) = (Placement::of(config), options.first_byte);
        let lens = if placement.min_len == placement.max_len {
            let end = first.saturating_add(placement.max_len as usize);
            let len = if options.frame_len == 0 { end } else { options.frame_len };
            ensure!(end <= len, BadBytes);
            attempt!(frame_lens(len, options))
        } else {
            ensure!(first | options.frame_len == 0, BadBytes);
            ensure!(options.padded_len == 0, BadPaddedLen);
            [0, 0]
        };
        let is_classic = first == 0
            && lens[1] as usize == autosar::CLASSIC_LEN
            && lens[0] == lens[1]
            && placement.is_classic(&config.profile.layout);
        let form = match (is_classic, placement.has_mode(autosar::DataIdMode::Nibble)) {
            (false, _) => engine::ANY,
            (true, false) => engine::CLASSIC,
            (true, true) => engine::NIBBLE,
        };
        let lead = if is_classic && config.invert_crc { CRC8_INVERTING_LEAD } else { 0 };
        let key = config.key() ^ u32::from_le_bytes([0, 0, lead, lead]);
        let engine = engine::of_profile(config.profile, form);
        let mut format = attempt!(format(CounterRule::of(config), lens, options));
        (format.placement, format.first_byte) = (placement, first as u16);
        format.first_counter = config.profile.first_counter() as u8;
        Self::new(engine, format, Detail::DataIdList(config.data_id_list), key, options)
    }

    /// A channel with a custom layout. The error names the field that cannot work.
    pub const fn custom(config: &custom::Config<'a>, options: &Options) -> Result<Self, Error> {
        let layout = attempt!(custom::Layout::new(config));
        ensure!(options.first_byte | options.frame_len == 0, BadBytes);
        let step = if config.counter_step == 0 { 1 } else { config.counter_step };
        let top = layout.places().top_counter as u32;
        let ring = Ring { top, step: if top == 0 { 0 } else { step } };
        let counter = CounterRule::plain(ring, config.max_delta_counter);
        let lens = attempt!(frame_lens(config.len, options));
        let format = attempt!(format(counter, lens, options));
        Self::new(&engine::CUSTOM, format, Detail::Custom(layout), 0, options)
    }

    /// For a constant: an error stops the compiler, with its meaning.
    pub const fn or_panic(outcome: Result<Self, Error>) -> Self {
        match outcome {
            Ok(description) => description,
            Err(error) => panic!("{}", error.meaning()),
        }
    }

    const fn new(
        engine: &'static Engine,
        format: Format,
        detail: Detail<'a>,
        key: u32,
        options: &Options,
    ) -> Result<Self, Error> {
        let Options { id, direction, .. } = *options;
        Ok(Self { engine, format, detail, id, key, times: attempt!(options.times()), direction })
    }

    /// The bytes of the frame that it protects, its checksum aside. Without an end, all of them.
    pub(super) const fn protected_bytes(&self) -> (usize, usize) {
        match &self.detail {
            Detail::Custom(layout) => {
                (layout.places().covered[0] as usize, layout.places().covered[3] as usize)
            }
            Detail::DataIdList(_) => {
                let first = self.format.first_byte as usize;
                (first, first + self.format.placement.max_len as usize)
            }
        }
    }

    /// Whether protecting it would spoil what `earlier` has written into the same frame.
    pub(super) const fn disturbs(&self, earlier: &Self) -> bool {
        let (first, end) = earlier.protected_bytes();
        let mut byte = 0;
        while byte < self.format.frame_len as usize {
            let is_taken = first <= byte && byte < end || earlier.writes(byte);
            if is_taken && self.writes(byte) {
                return true;
            }
            byte += 1;
        }
        false
    }

    /// A profile counts as writing all of its part.
    const fn writes(&self, byte: usize) -> bool {
        match &self.detail {
            Detail::Custom(layout) => {
                layout.places().checksum.bits_in(byte) | layout.places().counter.bits_in(byte) != 0
            }
            Detail::DataIdList(_) => {
                let (first, end) = self.protected_bytes();
                first <= byte && byte < end
            }
        }
    }

    pub(super) const fn row(&self) -> Row<'_> {
        let [period_ms, timeout_ms, first_timeout_ms] = self.times;
        let format = &self.format;
        // A late frame of profile 1 or 2 comes after cycles without new data.
        let prompt_ms = match timeout_ms {
            _ if format.counter.synchronizes != 0 && period_ms > 0 => {
                let late_ms = period_ms.saturating_add(period_ms.div_ceil(2));
                timeout_ms - timeout_ms.saturating_sub(late_ms)
            }
            0 => u16::MAX,
            _ => timeout_ms,
        };
        Row {
            id: self.id,
            engine: self.engine,
            format,
            key: self.key,
            detail: match &self.detail {
                Detail::DataIdList(list) => list.as_ptr().cast(),
                Detail::Custom(layout) => core::ptr::from_ref(layout).cast(),
            },
            period_ms,
            timeout_ms,
            first_timeout_ms,
            prompt_ms,
            slot: 0,
            direction: match self.direction {
                Direction::Both => SENDS | RECEIVES,
                Direction::Send => SENDS,
                Direction::Receive => RECEIVES,
            },
            later_groups: 0,
            description: PhantomData,
        }
    }
}

/// The frame's length without padding, and with it.
const fn frame_lens(len: usize, options: &Options) -> Result<[u16; 2], Error> {
    ensure!(len <= u16::MAX as usize, BadFrameLen);
    let padded_len = if options.padded_len == 0 { padded(len) } else { options.padded_len };
    ensure!(len <= padded_len && padded_len <= u16::MAX as usize, BadPaddedLen);
    Ok([len as u16, padded_len as u16])
}

const fn format(
    counter: CounterRule,
    [frame_len, padded_len]: [u16; 2],
    options: &Options,
) -> Result<Format, Error> {
    let state_machine = match &options.state_machine {
        Some(config) => {
            attempt!(config.check(<u16 as Window>::LONGEST));
            StateRule::of(config)
        }
        None => StateRule::NONE,
    };
    let placement = Placement::NONE;
    Ok(Format {
        frame_len,
        padded_len,
        first_byte: 0,
        first_counter: 0,
        counter,
        state_machine,
        placement,
    })
}
