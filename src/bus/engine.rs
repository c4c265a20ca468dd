//! The wire layer and the counter check, compiled for each profile, so that a program links only
//! those that its tables name.

use super::description::padded;
use super::outcome::Outcome;
use super::slot::{Slot, WideCounters};
use super::table::Row;
use crate::sequence::counter::{Counter, CounterRule};
use crate::sequence::ring::{Ring, Word};
use crate::wire::Fault;
use crate::wire::autosar::engine::{self as wire, DataIds, Header};
use crate::wire::autosar::layout::{DataId, Spec};
use crate::wire::autosar::{CLASSIC_LEN, DataIdMode, Placement, Profile, profiles::*};
use crate::wire::custom::Layout;
use crate::{Error, Status};
use core::hint::cold_path;
use core::ptr::NonNull;

/// The most cycles without new data that can change what profiles 1 and 2 say.
const MOST_MISSED: u8 = 16;

/// The forms that an engine is compiled for: any frame, a classic one, and one in mode NIBBLE.
pub(super) const ANY: u8 = 0;
pub(super) const CLASSIC: u8 = 1;
pub(super) const NIBBLE: u8 = 2;

/// Checks a frame, and fills in an outcome that holds only its channel so far.
type Receive = unsafe fn(&Row, *const Slot, NonNull<[u8]>, u32, &mut Outcome) -> Result<(), Error>;

type Protect = unsafe fn(&Row, *const Slot, NonNull<[u8]>) -> Result<(), Error>;

/// The code for one kind of channel. Its functions ask that `slot` is the row's, and that no
/// other call of their kind is running. They touch a frame only if its length is allowed.
#[derive(Clone, Copy)]
pub struct Engine {
    pub(super) protect: Protect,
    pub(super) receive: Receive,
    /// Checks the counter in an outcome, this many milliseconds after the last usable frame.
    pub(super) check: unsafe fn(&Row, *const Slot, &mut Outcome, u32),
    /// Restarts a wide receiver, and the sender too if the flag is set.
    pub(super) restart: Option<unsafe fn(*const Slot, bool)>,
    number: u8,
    has_list: bool,
    /// Where in the header the length field ends.
    pub(super) length_end: u8,
}

impl Engine {
    /// Its name in C.
    pub fn name(&self) -> &'static str {
        NAMES[usize::from(self.number)]
    }

    pub(super) const fn slots(&self) -> usize {
        if self.restart.is_some() { 1 + WideCounters::SLOTS } else { 1 }
    }

    pub(super) fn is_custom(&self) -> bool {
        self.number == Number::CUSTOM as u8
    }

    pub(super) fn has_list(&self) -> bool {
        self.has_list
    }

    const fn of<S: Spec, const FORM: u8>(number: Number) -> Self {
        let is_wide = S::LAYOUT.top_counter() > u8::MAX as u32;
        Self {
            protect: protect::<S, FORM>,
            receive: receive::<S, FORM>,
            check: match (is_wide, S::LAYOUT.synchronizes) {
                (true, _) => check_wide,
                (_, true) => check_narrow::<true>,
                _ => check_narrow::<false>,
            },
            restart: if is_wide { Some(WideCounters::restart) } else { None },
            number: number as u8,
            has_list: matches!(S::LAYOUT.data_id, DataId::Listed),
            length_end: S::LAYOUT.length_end() as u8,
        }
    }
}

impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for Engine {}

impl core::fmt::Debug for Engine {
    fn fmt(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Calls `$then!` with the constant, the name, the layout and the form of each profile's engine.
macro_rules! with_engines {
    ($then:ident) => {
        $then! {
            PROFILE_01_ENGINE nros_safety_bus_profile_01 P01 ANY,
            PROFILE_02_ENGINE nros_safety_bus_profile_02 P02 ANY,
            PROFILE_04_ENGINE nros_safety_bus_profile_04 P04 ANY,
            PROFILE_04M_ENGINE nros_safety_bus_profile_04m P04m ANY,
            PROFILE_05_ENGINE nros_safety_bus_profile_05 P05 ANY,
            PROFILE_06_ENGINE nros_safety_bus_profile_06 P06 ANY,
            PROFILE_07_ENGINE nros_safety_bus_profile_07 P07 ANY,
            PROFILE_07M_ENGINE nros_safety_bus_profile_07m P07m ANY,
            PROFILE_08_ENGINE nros_safety_bus_profile_08 P08 ANY,
            PROFILE_08M_ENGINE nros_safety_bus_profile_08m P08m ANY,
            PROFILE_11_ENGINE nros_safety_bus_profile_11 P11 ANY,
            PROFILE_22_ENGINE nros_safety_bus_profile_22 P22 ANY,
            PROFILE_44_ENGINE nros_safety_bus_profile_44 P44 ANY,
            PROFILE_44M_ENGINE nros_safety_bus_profile_44m P44m ANY,
            CLASSIC_01_ENGINE nros_safety_bus_classic_01 P01 CLASSIC,
            CLASSIC_02_ENGINE nros_safety_bus_classic_02 P02 CLASSIC,
            CLASSIC_05_ENGINE nros_safety_bus_classic_05 P05 CLASSIC,
            CLASSIC_11_ENGINE nros_safety_bus_classic_11 P11 CLASSIC,
            CLASSIC_22_ENGINE nros_safety_bus_classic_22 P22 CLASSIC,
            NIBBLE_01_ENGINE nros_safety_bus_classic_01_nibble P01 NIBBLE,
            NIBBLE_11_ENGINE nros_safety_bus_classic_11_nibble P11 NIBBLE,
        }
    };
}

#[cfg(feature = "ffi")]
pub(crate) use with_engines;

macro_rules! engines {
    ($($constant:ident $symbol:ident $spec:ident $form:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number {
            $($constant,)*
            CUSTOM,
        }
        /// The name of each engine in C.
        pub const NAMES: &[&str] = &[$(stringify!($symbol),)* "nros_safety_bus_custom"];
        $(pub(crate) const $constant: Engine = Engine::of::<$spec, $form>(Number::$constant);)*

        pub(super) const fn of_profile(profile: &Profile, form: u8) -> &'static Engine {
            match (profile.number, form) {
                $(($spec::NUMBER, $form) => &$constant,)*
                _ => &CUSTOM,
            }
        }
    };
}

with_engines!(engines);

pub(crate) const CUSTOM: Engine = Engine {
    protect: protect_custom,
    receive: receive_custom,
    check: check_custom,
    restart: None,
    number: Number::CUSTOM as u8,
    has_list: false,
    length_end: 0,
};

impl DataIds for &Row<'_> {
    #[inline(always)]
    fn key(self) -> u32 {
        self.key
    }

    #[inline(always)]
    fn lead(self, counter: u32) -> u8 {
        let byte = if cfg!(target_endian = "little") { 2 + counter % 2 } else { 1 - counter % 2 };
        // SAFETY: a word is four bytes. One load is quicker than picking from the word.
        unsafe { (&raw const self.key).cast::<u8>().add(byte as usize).read() }
    }

    #[inline(always)]
    fn listed(self, counter: u32) -> u8 {
        // SAFETY: only the engines of profiles 2 and 22 ask, whose rows have a list.
        unsafe { &*self.detail.cast::<[u8; 16]>() }.listed(counter)
    }
}

#[inline(always)]
fn is_whole(row: &Row, len: usize) -> bool {
    len == row.format.frame_len.into() || len == row.format.padded_len.into()
}

#[inline(always)]
fn has_any_length<S: Spec>(row: &Row) -> bool {
    !S::LAYOUT.has_fixed_length() && row.format.frame_len == 0
}

/// The part of a frame that a profile protects, or the length that the frame should have.
#[inline(always)]
unsafe fn part<S: Spec, const FORM: u8>(
    row: &Row,
    frame: NonNull<[u8]>,
) -> Result<NonNull<[u8]>, Fault> {
    let (format, len) = (row.format, frame.len());
    let (longest, first, part_len) = match FORM {
        ANY if has_any_length::<S>(row) => (format.placement.max_len as usize, 0, len),
        ANY => {
            (format.frame_len.into(), format.first_byte.into(), format.placement.max_len as usize)
        }
        _ => (CLASSIC_LEN, 0, CLASSIC_LEN),
    };
    let fits = match FORM {
        ANY if has_any_length::<S>(row) => len <= padded(longest),
        ANY => is_whole(row, len),
        _ => len == CLASSIC_LEN,
    };
    if !fits {
        cold_path();
        return Err(Fault::of_length(len, longest, longest));
    }
    // SAFETY: the part lies inside the frame.
    Ok(NonNull::slice_from_raw_parts(unsafe { frame.cast::<u8>().add(first) }, part_len))
}

/// The placement of a classic frame, with what the form says of the data ID mode as a constant.
/// An inversion of the CRC is part of the key.
#[inline(always)]
fn classic_placement<const FORM: u8>(row: &Row) -> Placement {
    let mode = if FORM == NIBBLE { DataIdMode::Nibble } else { DataIdMode::Both };
    Placement { data_id_mode: mode as u8, crc_inversion: 0, ..row.format.placement }
}

/// Gives the next counter.
#[inline(always)]
fn write<S: Spec, const FORM: u8>(row: &Row, part: &mut [u8], counter: u32) -> Result<u32, Error> {
    match FORM {
        ANY => wire::write::<S, false>(&row.format.placement, row, part, counter)?,
        _ => wire::write::<S, true>(&classic_placement::<FORM>(row), row, part, counter)?,
    }
    Ok(Ring::up_to(S::LAYOUT.top_counter()).known_successor(counter))
}

#[inline(always)]
fn read<S: Spec, const FORM: u8>(row: &Row, mut part: &[u8]) -> Result<u32, Fault> {
    let (placement, mut header) = (&row.format.placement, Header::default());
    if has_any_length::<S>(row) {
        // Where the length varies, its field tells the frame from its padding.
        let len = wire::length_field::<S>(placement, part).filter(|&len| padded(len) == part.len());
        part = len.and_then(|len| part.get(..len)).unwrap_or(part);
    }
    match FORM {
        ANY => wire::read::<S, false>(placement, row, part, &mut header)?,
        _ => wire::read::<S, true>(&classic_placement::<FORM>(row), row, part, &mut header)?,
    }
    Ok(header.counter)
}

/// A refused frame uses no counter.
unsafe fn protect<S: Spec, const FORM: u8>(
    row: &Row,
    slot: *const Slot,
    frame: NonNull<[u8]>,
) -> Result<(), Error> {
    // SAFETY: the part lies inside a frame whose length is allowed, and the rest is passed on to the caller.
    unsafe {
        let part = part::<S, FORM>(row, frame).map_err(|_| Error::WrongLength)?.as_mut();
        if S::LAYOUT.top_counter() > u8::MAX.into() {
            let sent = WideCounters::after(slot).sent.get();
            *sent = write::<S, FORM>(row, part, *sent)?;
        } else {
            let sent = (*slot).sent.get();
            *sent = write::<S, FORM>(row, part, (*sent).into())? as u8;
        }
    }
    Ok(())
}

/// The layout of a row that has one, and a frame without its padding.
#[inline(always)]
unsafe fn custom<'a>(
    row: &Row,
    frame: NonNull<[u8]>,
) -> Result<(&'a Layout<'a>, NonNull<[u8]>), Fault> {
    let len = row.format.frame_len.into();
    if !is_whole(row, frame.len()) {
        cold_path();
        return Err(Fault::of_length(frame.len(), len, len));
    }
    // SAFETY: passed on to the caller.
    Ok((unsafe { &*row.detail.cast() }, NonNull::slice_from_raw_parts(frame.cast(), len)))
}

unsafe fn protect_custom(row: &Row, slot: *const Slot, frame: NonNull<[u8]>) -> Result<(), Error> {
    // SAFETY: this engine's rows have a layout of the frame's length, with the ring's counter values.
    unsafe {
        let (layout, mut frame) = custom(row, frame).map_err(|_| Error::WrongLength)?;
        let sent = (*slot).sent.get();
        layout.write_whole(frame.as_mut(), (*sent).into());
        *sent = row.format.counter.ring.successor((*sent).into()) as u8;
    }
    Ok(())
}

unsafe fn receive<S: Spec, const FORM: u8>(
    row: &Row,
    slot: *const Slot,
    frame: NonNull<[u8]>,
    now_ms: u32,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    // SAFETY: the part lies inside a frame whose length is allowed.
    let reading = unsafe {
        match part::<S, FORM>(row, frame) {
            Ok(part) => read::<S, FORM>(row, part.as_ref()),
            Err(fault) => Err(fault),
        }
    };
    let ring = Ring::up_to(S::LAYOUT.top_counter());
    let successor = |last| ring.known_successor(last);
    // SAFETY: passed on to the caller. Only a channel that has been started is asked.
    unsafe {
        let passes = |counter| match ring.top > u8::MAX.into() {
            true => {
                (*slot).is_calm()
                    && (*WideCounters::after(slot).counter.get()).pass(successor, counter)
            }
            false => (*(*slot).counter.get()).pass(successor, counter),
        };
        Slot::receive(slot, row, reading, passes, now_ms, outcome)
    }
}

unsafe fn receive_custom(
    row: &Row,
    slot: *const Slot,
    frame: NonNull<[u8]>,
    now_ms: u32,
    outcome: &mut Outcome,
) -> Result<(), Error> {
    // SAFETY: as in `protect_custom`, and the rest is passed on to the caller.
    unsafe {
        let reading = match custom(row, frame) {
            Ok((layout, frame)) => layout.read_whole(frame.as_ref()),
            Err(fault) => Err(fault),
        };
        let successor = |last| row.format.counter.ring.successor(last);
        let passes = |counter| (*(*slot).counter.get()).pass(successor, counter);
        Slot::receive(slot, row, reading, passes, now_ms, outcome)
    }
}

#[inline(never)]
unsafe fn check_narrow<const SYNCHRONIZES: bool>(
    row: &Row,
    slot: *const Slot,
    outcome: &mut Outcome,
    elapsed_ms: u32,
) {
    // SAFETY: passed on to the caller.
    let (counter, cycles) = unsafe { (&mut *(*slot).counter.get(), &mut *(*slot).cycles.get()) };
    if SYNCHRONIZES {
        // Each period that has passed without a frame, by half a period's margin, had no new data.
        let period_ms = u32::from(row.period_ms);
        loop {
            *cycles = (*cycles).min(MOST_MISSED) + 1;
            let due_ms = period_ms * u32::from(*cycles) + period_ms / 2;
            let is_missed = (period_ms != 0) & (*cycles <= MOST_MISSED) & (due_ms < elapsed_ms);
            // The wait for a sender's first frame is no break in its sequence.
            counter.note_cycle(&row.format.counter, !is_missed | counter.awaits_first());
            if !is_missed {
                break;
            }
        }
    }
    check(counter, &row.format.counter, SYNCHRONIZES, outcome)
}

/// No standard says where a custom counter starts, so a first one that is not 0 is no fault.
unsafe fn check_custom(row: &Row, slot: *const Slot, outcome: &mut Outcome, elapsed_ms: u32) {
    // SAFETY: passed on to the caller.
    unsafe {
        let is_first = outcome.status == Status::Ok && (*(*slot).counter.get()).awaits_first();
        check_narrow::<false>(row, slot, outcome, elapsed_ms);
        if is_first && outcome.status != Status::Ok {
            outcome.status = Status::Initial;
        }
    }
}

unsafe fn check_wide(row: &Row, slot: *const Slot, outcome: &mut Outcome, _: u32) {
    // SAFETY: passed on to the caller.
    let counter = unsafe { &mut *WideCounters::after(slot).counter.get() };
    counter.be_wary();
    check(counter, &row.format.counter, false, outcome)
}

#[inline(always)]
fn check<W: Word>(
    counter: &mut Counter<W>,
    rule: &CounterRule,
    synchronizes: bool,
    outcome: &mut Outcome,
) {
    if outcome.status == Status::Ok {
        outcome.expected = counter.due(rule);
        (outcome.status, outcome.autosar_status) =
            counter.check(rule, synchronizes, outcome.received);
    }
}
