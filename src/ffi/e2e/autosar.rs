//! The buffer already has room for the header, and its length counts all of it. Protecting changes
//! header bits only. A receiver follows one sender, and starts as the standard says: a first frame
//! whose counter is not within max_delta_counter of the start is a wrong_sequence.

use super::autosar_profiles::nros_safety_profile;
use super::transport::nros_safety_message;
use super::verdict;
use crate::autosar::{
    Config, DataIdMode, Description, MessageResult, MessageType, Method, NO_PROFILE, Receiver,
    Resolved, Sender, SomeipCoverage,
};
use crate::ffi::prelude::*;

pub type nros_safety_data_id_mode = u8;
pub type nros_safety_message_type = u8;
pub type nros_safety_message_result = u8;
pub type nros_safety_someip_coverage = u8;

/// One channel. Sender and receiver take the same one. A field that the profile does not have must
/// stay zero.
#[repr(C)]
pub struct nros_safety_autosar_config {
    /// One of NROS_SAFETY_PROFILE_*.
    pub profile: *const nros_safety_profile,
    /// 32 bits in profiles 4, 7, 8, 44 and their method forms; 12 in mode NIBBLE; otherwise 16.
    pub data_id: u32,
    /// Profiles 2 and 22: the data ID for each counter value.
    pub data_id_list: [u8; 16],
    /// Profiles 1 and 11.
    pub data_id_mode: nros_safety_data_id_mode,
    /// Where the header starts, a multiple of 8.
    pub offset_bits: u32,
    /// Profiles 1 and 11, counted from offset_bits. Bit 0 is the lowest bit of byte 0. If all three
    /// are zero, they are 0, 8 and 12; otherwise each is taken as it is.
    pub crc_offset_bits: u32,
    pub counter_offset_bits: u32,
    pub data_id_nibble_offset_bits: u32,
    /// The shortest and the longest frame in bytes, header included. Profiles 1, 2, 5, 11 and 22
    /// have one length: set either field, or both alike. In the others the default is any length
    /// up to the profile's limit.
    pub min_len: usize,
    pub max_len: usize,
    /// The largest counter jump that is still usable. The default is 1. In profiles 1 and 2 it is
    /// MaxDeltaCounterInit, one less than that jump, and 0 means 0.
    pub max_delta_counter: u32,
    /// Profiles 1 and 2: how many frames are on probation after a break.
    pub sync_counter_init: u8,
    /// Profiles 1 and 2: the most cycles without new data that are no break. 0 means 0.
    pub max_no_new_or_repeated_data: u8,
    /// Profiles 1 and 2: 1 makes INITIAL usable and SYNC not, as before AUTOSAR 4.2.
    pub before_release_4_2: u8,
    /// Profiles 1 and 11: 1 inverts every bit of the CRC, as some deployed stacks send it.
    pub invert_crc: u8,
    /// The method profiles: the client, in 28 bits, and what these messages are.
    pub source_id: u32,
    pub message_type: nros_safety_message_type,
    pub message_result: nros_safety_message_result,
    /// 1 gives exactly the standard's receiver, without the check for loops and copies. For
    /// conformance tests.
    pub standard_receiver: u8,
    /// 1 makes every message a whole SOME/IP message, as the _someip calls take it.
    pub someip: u8,
    pub someip_coverage: nros_safety_someip_coverage,
}

fn method(source_id: u32, message_type: u8, result: u8) -> Result<Method> {
    Ok(Method {
        source_id,
        message_type: MessageType::from_number(message_type).ok_or(Error::BadMessageType)?,
        result: MessageResult::from_number(result).ok_or(Error::BadMessageResult)?,
    })
}

fn coverage_from(number: nros_safety_someip_coverage) -> Result<SomeipCoverage> {
    SomeipCoverage::from_number(number).ok_or(Error::BadArgument)
}

impl nros_safety_autosar_config {
    #[inline(always)]
    pub(crate) fn load(&self) -> Result<Config> {
        let coverage =
            SomeipCoverage::from_number(self.someip_coverage).filter(|_| self.someip == 1);
        require(coverage.is_some() || self.someip | self.someip_coverage == 0, Error::BadSomeip)?;
        Ok(Config {
            // SAFETY: the header's contract.
            profile: unsafe { input(self.profile) }.map_err(|_| Error::BadProfile)?.0,
            data_id: self.data_id,
            data_id_list: self.data_id_list,
            data_id_mode: DataIdMode::from_number(self.data_id_mode).ok_or(Error::BadDataIdMode)?,
            offset_bits: self.offset_bits,
            crc_offset_bits: self.crc_offset_bits,
            counter_offset_bits: self.counter_offset_bits,
            data_id_nibble_offset_bits: self.data_id_nibble_offset_bits,
            min_len: self.min_len,
            max_len: self.max_len,
            max_delta_counter: self.max_delta_counter,
            sync_counter_init: self.sync_counter_init,
            max_no_new_or_repeated_data: self.max_no_new_or_repeated_data,
            before_release_4_2: flag(self.before_release_4_2, Error::BadBeforeRelease42)?,
            invert_crc: flag(self.invert_crc, Error::BadInvertCrc)?,
            standard_receiver: flag(self.standard_receiver, Error::BadStandardReceiver)?,
            method: method(self.source_id, self.message_type, self.message_result)?,
            someip: coverage,
        })
    }
}

/// A config that has been spoilt since init counts as one that no frame fits.
impl Description for &nros_safety_autosar_config {
    #[inline(always)]
    fn resolved(&self) -> impl core::borrow::Borrow<Resolved> {
        Resolved::of_checked(&self.load().unwrap_or(Config::new(&NO_PROFILE)))
    }
}

export!(
    /// An AUTOSAR sender's state.
    type nros_safety_autosar_sender = Opaque<Sender, Words<12>, Kind<6>>;

    /// An AUTOSAR receiver's state.
    type nros_safety_autosar_receiver = Opaque<Receiver, Words<15>, Kind<7>>;

    /// Makes a sender at the profile's first counter: 1 in profiles 2 and 22, otherwise 0.
    fn nros_safety_autosar_sender_init(
        sender: *mut nros_safety_autosar_sender,
        config: *const nros_safety_autosar_config,
    ) {
        state::init(sender, || Sender::new(&input(config)?.load()?))
    }

    /// Sets the counter of the next frame.
    fn nros_safety_autosar_sender_set_counter(
        sender: *mut nros_safety_autosar_sender,
        counter: u32,
    ) {
        state::exclusive(sender)?.set_counter(counter)
    }

    /// Sets the method word of the frames to come.
    fn nros_safety_autosar_sender_set_method(
        sender: *mut nros_safety_autosar_sender,
        source_id: u32,
        message_type: nros_safety_message_type,
        message_result: nros_safety_message_result,
    ) {
        state::exclusive(sender)?.set_method(method(source_id, message_type, message_result)?)
    }

    /// Makes the next frame the response to a usable request, with its counter and source ID. One that
    /// is intact but out of sequence can get an error. From now on, even if this call fails, each frame
    /// needs a call of this that has succeeded. A service does all that for many clients.
    fn nros_safety_autosar_sender_respond_to(
        sender: *mut nros_safety_autosar_sender,
        request: *const Verdict,
        message_result: nros_safety_message_result,
    ) {
        let result = MessageResult::from_number(message_result).ok_or(Error::BadMessageResult)?;
        state::exclusive(sender)?.respond_to(verdict::checked(request)?, result)
    }

    /// Fills in the header. A length that is not allowed is NROS_SAFETY_WRONG_LENGTH, and one without
    /// room for the header NROS_SAFETY_BUFFER_TOO_SMALL.
    fn nros_safety_autosar_protect(
        sender: *mut nros_safety_autosar_sender,
        frame: *mut u8,
        frame_len: usize,
    ) {
        state::exclusive(sender)?.protect(message_mut(frame, frame_len)?)
    }

    /// Protects a whole SOME/IP message, whose own header is complete. The configured lengths count
    /// the covered part. A method profile takes the result from SOME/IP's header.
    fn nros_safety_autosar_protect_someip(
        sender: *mut nros_safety_autosar_sender,
        message: *mut u8,
        message_len: usize,
        coverage: nros_safety_someip_coverage,
    ) {
        state::exclusive(sender)?
            .protect_someip(message_mut(message, message_len)?, coverage_from(coverage)?)
    }

    /// Makes a receiver in the profile's initial state.
    fn nros_safety_autosar_receiver_init(
        receiver: *mut nros_safety_autosar_receiver,
        config: *const nros_safety_autosar_config,
    ) {
        state::init(receiver, || Receiver::new(&input(config)?.load()?))
    }

    /// Goes back to the profile's initial state.
    fn nros_safety_autosar_receiver_reset(receiver: *mut nros_safety_autosar_receiver) {
        state::exclusive(receiver).map(Receiver::reset)
    }

    /// Sets the counter that the next frame should carry. A receiver of responses takes no other, and
    /// that one once: set it for each call.
    fn nros_safety_autosar_receiver_set_counter(
        receiver: *mut nros_safety_autosar_receiver,
        counter: u32,
    ) {
        state::exclusive(receiver)?.set_counter(counter)
    }

    /// Sets the method word to expect.
    fn nros_safety_autosar_receiver_set_method(
        receiver: *mut nros_safety_autosar_receiver,
        source_id: u32,
        message_type: nros_safety_message_type,
        message_result: nros_safety_message_result,
    ) {
        state::exclusive(receiver)?.set_method(method(source_id, message_type, message_result)?)
    }

    /// Checks a frame. The payload is what follows the header, or what comes before one that ends the
    /// frame. In profiles 1, 2, 11 and 22, whose header shares bytes with the signals, it is the whole.
    fn nros_safety_autosar_validate(
        receiver: *mut nros_safety_autosar_receiver,
        frame: *const u8,
        frame_len: usize,
        verdict: *mut Verdict,
    ) {
        verdict::validate(receiver, nros_safety_message::of(frame, frame_len), 0, verdict)
    }

    /// Checks a whole SOME/IP message. The payload's offset counts from its first byte.
    fn nros_safety_autosar_validate_someip(
        receiver: *mut nros_safety_autosar_receiver,
        message: *const u8,
        message_len: usize,
        coverage: nros_safety_someip_coverage,
        verdict: *mut Verdict,
    ) {
        let (verdict, receiver) = (verdict::cleared(verdict)?, state::exclusive(receiver)?);
        match nros_safety_message::of(message, message_len).load()? {
            Ok(it) => *verdict = receiver.validate_someip(it.data, coverage_from(coverage)?)?,
            Err(len) => receiver.note_too_large(len, verdict),
        }
        Ok(())
    }

    /// Notes a cycle in which nothing arrived. Profiles 1 and 2 then allow a larger jump.
    fn nros_safety_autosar_no_new_data(
        receiver: *mut nros_safety_autosar_receiver,
        verdict: *mut Verdict,
    ) {
        let verdict = verdict::cleared(verdict)?;
        state::exclusive(receiver).map(|receiver| receiver.note_no_new_data(verdict))
    }

    /// The fewest flipped bits that can pass the CRC of a frame of this length, header included, or 0
    /// if the profile has no such frame. Where the counter picks the data ID (profiles 2 and 22, and
    /// mode ALT), the figure holds for damage that spares the counter.
    pub unsafe extern "C" fn nros_safety_autosar_hamming_distance(
        profile: *const nros_safety_profile,
        frame_len: usize,
    ) -> u32 {
        input(profile).and_then(|profile| profile.0.hamming_distance(frame_len)).unwrap_or(0)
    }
);
