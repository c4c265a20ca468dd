//! The wire layer and the counter check, compiled for each profile, so that a program links only
//! those that its tables name.

use super::description::padded;
use super::slot::{Slot, WideCounters};
use super::table::Row;
use crate::sequence::counter::{Counter, Finding};
use crate::sequence::ring::{Ring, Word};
use crate::wire::Fault;
use crate::wire::autosar::engine::{self as wire, DataIds, Header};
use crate::wire::autosar::layout::{DataId, Spec};
use crate::wire::autosar::{CLASSIC_LEN, Profile, profiles::*};
use crate::wire::custom::Layout;
use crate::{Error, Status};

/// The most cycles without new data that can change what profiles 1 and 2 say.
const MOST_MISSED: u8 = 16;

/// What a frame holds: `Ok` or the first check that it has failed, and its counter.
pub(super) type Reading = (Status, u32);

/// The code for one kind of channel. Its functions ask that `slot` is the row's, and that no
/// other call on the same side of it is running.
#[derive(Clone, Copy)]
pub struct Engine {
    pub(super) protect: unsafe fn(&Row, *const Slot, &mut [u8]) -> Result<(), Error>,
    pub(super) read: fn(&Row, &[u8], Option<&mut Fault>) -> Reading,
    /// Takes a frame that came this many milliseconds after the last usable one.
    pub(super) check: unsafe fn(&Row, *const Slot, Reading, u32) -> Finding,
    /// Restarts a wide receiver, and the sender too if the flag is set.
    pub(super) restart: Option<unsafe fn(*const Slot, bool)>,
    number: u8,
    has_list: bool,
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

    const fn of<S: Spec, const IS_CLASSIC: bool>(number: Number) -> Self {
        let is_wide = S::LAYOUT.top_counter() > u8::MAX as u32;
        Self {
            protect: protect::<S, IS_CLASSIC>,
            read: read::<S, IS_CLASSIC>,
            check: match (is_wide, S::LAYOUT.synchronizes) {
                (true, _) => check_wide,
                (_, true) => check_narrow::<true>,
                _ => check_narrow::<false>,
            },
            restart: if is_wide { Some(WideCounters::restart) } else { None },
            number: number as u8,
            has_list: matches!(S::LAYOUT.data_id, DataId::Listed),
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

/// Calls `$then!` with the constant, the name and the layout of each profile's engine: first in the
/// order of `Profile::ALL`, and then those for classic frames.
macro_rules! with_engines {
    ($then:ident) => {
        $then! {
            PROFILE_01_ENGINE nros_safety_bus_profile_01 P01 false,
            PROFILE_02_ENGINE nros_safety_bus_profile_02 P02 false,
            PROFILE_04_ENGINE nros_safety_bus_profile_04 P04 false,
            PROFILE_04M_ENGINE nros_safety_bus_profile_04m P04m false,
            PROFILE_05_ENGINE nros_safety_bus_profile_05 P05 false,
            PROFILE_06_ENGINE nros_safety_bus_profile_06 P06 false,
            PROFILE_07_ENGINE nros_safety_bus_profile_07 P07 false,
            PROFILE_07M_ENGINE nros_safety_bus_profile_07m P07m false,
            PROFILE_08_ENGINE nros_safety_bus_profile_08 P08 false,
            PROFILE_08M_ENGINE nros_safety_bus_profile_08m P08m false,
            PROFILE_11_ENGINE nros_safety_bus_profile_11 P11 false,
            PROFILE_22_ENGINE nros_safety_bus_profile_22 P22 false,
            PROFILE_44_ENGINE nros_safety_bus_profile_44 P44 false,
            PROFILE_44M_ENGINE nros_safety_bus_profile_44m P44m false,
            CLASSIC_01_ENGINE nros_safety_bus_classic_01 P01 true,
            CLASSIC_02_ENGINE nros_safety_bus_classic_02 P02 true,
            CLASSIC_05_ENGINE nros_safety_bus_classic_05 P05 true,
            CLASSIC_11_ENGINE nros_safety_bus_classic_11 P11 true,
            CLASSIC_22_ENGINE nros_safety_bus_classic_22 P22 true,
        }
    };
}

#[cfg(feature = "ffi")]
pub(crate) use with_engines;

macro_rules! engines {
    ($($constant:ident $symbol:ident $spec:ident $is_classic:literal,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number {
            $($constant,)*
            CUSTOM,
        }
        /// The name of each engine in C.
        pub const NAMES: &[&str] = &[$(stringify!($symbol),)* "nros_safety_bus_custom"];
        $(pub(crate) const $constant: Engine = Engine::of::<$spec, $is_classic>(Number::$constant);)*

        pub(super) const fn of_profile(profile: &Profile, is_classic: bool) -> &'static Engine {
            match (profile.number, is_classic) {
                $(($spec::NUMBER, $is_classic) => &$constant,)*
                _ => &CUSTOM,
            }
        }
    };
}

with_engines!(engines);

pub(crate) const CUSTOM: Engine = Engine {
    protect: protect_custom,
    read: read_custom,
    check: check_narrow::<false>,
    restart: None,
    number: Number::CUSTOM as u8,
    has_list: false,
};

impl DataIds for &Row<'_> {
    #[inline(always)]
    fn id(self) -> u32 {
        self.data_id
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
fn wrong_length(row: &Row, len: usize) -> Fault {
    Fault::of_length(len, row.format.frame_len.into(), row.format.frame_len.into())
}

/// The part that a profile protects of a frame of this length, if it may have that length.
#[inline(always)]
fn part<S: Spec, const IS_CLASSIC: bool>(row: &Row, len: usize) -> Option<core::ops::Range<usize>> {
    let first = usize::from(row.format.first_byte);
    if IS_CLASSIC {
        (len == CLASSIC_LEN).then_some(0..CLASSIC_LEN)
    } else if !S::LAYOUT.has_fixed_length() && row.format.frame_len == 0 {
        Some(0..len)
    } else {
        is_whole(row, len).then_some(first..first + row.format.placement.max_len as usize)
    }
}

unsafe fn protect<S: Spec, const IS_CLASSIC: bool>(
    row: &Row,
    slot: *const Slot,
    frame: &mut [u8],
) -> Result<(), Error> {
    let part = part::<S, IS_CLASSIC>(row, frame.len()).and_then(|part| frame.get_mut(part));
    let (part, ring) = (part.ok_or(Error::WrongLength)?, Ring::up_to(S::LAYOUT.top_counter()));
    let write = |counter| wire::write::<S, IS_CLASSIC>(&row.format.placement, row, part, counter);
    // SAFETY: passed on to the caller.
    unsafe {
        if ring.top > u8::MAX.into() {
            send(WideCounters::after(slot).sent.get(), ring, write)
        } else {
            send((*slot).sent.get(), ring, write)
        }
    }
}

unsafe fn protect_custom(row: &Row, slot: *const Slot, frame: &mut [u8]) -> Result<(), Error> {
    let is_whole = is_whole(row, frame.len());
    let frame = frame.get_mut(..row.format.frame_len.into()).filter(|_| is_whole);
    // SAFETY: this engine's rows have a layout, and the rest is passed on to the caller.
    unsafe {
        let (layout, frame) = (&*row.detail.cast::<Layout>(), frame.ok_or(Error::WrongLength)?);
        send((*slot).sent.get(), row.format.counter.ring, |counter| layout.write(frame, counter))
    }
}

/// A refused frame uses no counter.
#[inline(always)]
unsafe fn send<W: Word>(
    next: *mut W,
    ring: Ring,
    write: impl FnOnce(u32) -> Result<(), Error>,
) -> Result<(), Error> {
    // SAFETY: passed on to the caller.
    unsafe {
        let counter = (*next).into();
        write(counter).map(|()| *next = W::narrow(ring.successor(counter)))
    }
}

fn read<S: Spec, const IS_CLASSIC: bool>(
    row: &Row,
    frame: &[u8],
    why: Option<&mut Fault>,
) -> Reading {
    let (placement, mut header) = (&row.format.placement, Header::default());
    let mut len = frame.len();
    if !S::LAYOUT.has_fixed_length() && row.format.frame_len == 0 {
        // Where the length varies, its field tells the frame from its padding.
        len = wire::length_field::<S>(placement, frame)
            .filter(|&own| padded(own) == len)
            .unwrap_or(len);
    }
    let outcome = match part::<S, IS_CLASSIC>(row, len).and_then(|part| frame.get(part)) {
        Some(part) => wire::read::<S, IS_CLASSIC>(placement, row, part, &mut header),
        None => Err(wrong_length(row, len)),
    };
    (status_of(outcome, why), header.counter)
}

fn read_custom(row: &Row, frame: &[u8], why: Option<&mut Fault>) -> Reading {
    // SAFETY: this engine's rows have a layout.
    let layout = unsafe { &*row.detail.cast::<Layout>() };
    let outcome = match frame.get(..row.format.frame_len.into()) {
        Some(own) if is_whole(row, frame.len()) => layout.read(own),
        _ => Err(wrong_length(row, frame.len())),
    };
    (status_of(outcome.map(drop), why), outcome.unwrap_or_else(|_| layout.counter(frame)))
}

#[inline(always)]
fn status_of(outcome: Result<(), Fault>, why: Option<&mut Fault>) -> Status {
    let Err(fault) = outcome else { return Status::Ok };
    if let Some(why) = why {
        *why = fault;
    }
    fault.status
}

unsafe fn check_narrow<const SYNCHRONIZES: bool>(
    row: &Row,
    slot: *const Slot,
    reading: Reading,
    elapsed_ms: u32,
) -> Finding {
    // SAFETY: passed on to the caller.
    let (counter, cycles) = unsafe { (&mut *(*slot).counter.get(), &mut *(*slot).cycles.get()) };
    if SYNCHRONIZES {
        // Each period that has passed without a frame, by half a period's margin, had no new data.
        let is_missed = |cycles: u8| {
            u32::from(row.period_ms) * (2 * u32::from(cycles) + 3) < elapsed_ms.saturating_mul(2)
        };
        while row.period_ms != 0 && *cycles < MOST_MISSED && is_missed(*cycles) {
            counter.no_new_data(&row.format.counter, true);
            *cycles += 1;
        }
        *cycles = cycles.saturating_add(1);
    }
    check(counter, row, SYNCHRONIZES, reading)
}

unsafe fn check_wide(row: &Row, slot: *const Slot, reading: Reading, _: u32) -> Finding {
    // SAFETY: passed on to the caller.
    check(unsafe { &mut *WideCounters::after(slot).counter.get() }, row, false, reading)
}

#[inline(always)]
fn check<W: Word>(
    counter: &mut Counter<W>,
    row: &Row,
    synchronizes: bool,
    (status, received): Reading,
) -> Finding {
    if status == Status::Ok {
        return counter.check(&row.format.counter, synchronizes, received);
    }
    counter.skip_cycle(&row.format.counter, synchronizes);
    Finding::refusal(status)
}
