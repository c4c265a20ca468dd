//! go-DDS's frame: an 18-byte header before the payload, with data ID, source ID, counter, stamp and
//! a 16-bit CRC. It has no length field, so a transport that pads the frame breaks the CRC.

use super::source::{self, limits, nros_safety_source};
use super::transport::nros_safety_message;
use super::verdict;
use crate::ffi::prelude::*;
use crate::frame::{self, Config, HEADER_LEN, Receiver, Sender, Senders};

/// One channel. A sender reads only the two IDs.
#[repr(C)]
pub struct nros_safety_frame_config {
    /// What the messages are. 0 is an ordinary ID.
    pub data_id: u16,
    /// Who sends them. 0 is an ordinary ID. A receiver accepts only this sender, unless
    /// any_source or allow_list is set.
    pub source_id: u16,
    /// 1 accepts whoever finds a free slot.
    pub any_source: u8,
    /// A message older than this is stale. 0 turns both age checks off.
    pub max_age_ns: u64,
    /// How far in the future a stamp may lie. The default is max_age_ns.
    pub max_skew_ns: u64,
    /// The shortest payload.
    pub min_payload_len: usize,
    /// The longest payload. The default is no limit but that of a message.
    pub max_payload_len: usize,
    /// How long a sender must be silent before a newcomer may take its slot. The default is 1 s.
    /// The silence must also be longer than maximum age plus skew.
    pub slot_silence_ns: u64,
    /// The source IDs to accept, in the place of source_id. Each needs a slot, and keeps it.
    pub allow_list: *const u16,
    pub allow_list_len: usize,
    /// A table of up to 65535 slots, which is this receiver's alone from init on.
    pub sources: *mut nros_safety_source,
    pub source_capacity: usize,
}

export!(
    /// A frame sender's state.
    type nros_safety_frame_sender = Opaque<Sender, Words<4>, Kind<2>>;

    /// A frame receiver's state.
    type nros_safety_frame_receiver = Opaque<Receiver<'static>, Words<140>, Kind<3>>;

    /// Makes a sender whose first counter is 1.
    fn nros_safety_frame_sender_init(
        sender: *mut nros_safety_frame_sender,
        config: *const nros_safety_frame_config,
    ) {
        let nros_safety_frame_config { data_id, source_id, .. } = *input(config)?;
        state::init(sender, || Ok(Sender::new(&Config { data_id, source_id, ..Config::default() })))
    }

    /// Sets the counter of the next frame.
    fn nros_safety_frame_sender_set_counter(sender: *mut nros_safety_frame_sender, counter: u32) {
        state::exclusive(sender).map(|sender| sender.set_counter(counter))
    }

    /// Fills the first 18 bytes of `frame`, whose payload follows them. A refused call uses no counter.
    fn nros_safety_frame_protect(
        sender: *mut nros_safety_frame_sender,
        frame: *mut u8,
        frame_len: usize,
        now_ns: i64,
    ) {
        state::exclusive(sender)?.protect(message_mut(frame, frame_len)?, now_ns)
    }

    /// Fills the 18 bytes at `header` for a payload that lies elsewhere, as in a loaned sample or DMA.
    fn nros_safety_frame_protect_parts(
        sender: *mut nros_safety_frame_sender,
        header: *mut u8,
        payload: *const u8,
        payload_len: usize,
        now_ns: i64,
    ) {
        let sender = state::exclusive(sender)?;
        sender.protect_parts(array_mut(header)?, message(payload, payload_len)?, now_ns)
    }

    /// Makes a receiver that has heard nobody yet.
    fn nros_safety_frame_receiver_init(
        receiver: *mut nros_safety_frame_receiver,
        config: *const nros_safety_frame_config,
    ) {
        let config = input(config)?;
        let allow_list = source::allow_list(config.allow_list, config.allow_list_len)?;
        let senders = match (flag(config.any_source, Error::BadAnySource)?, allow_list) {
            (false, None) => Senders::Configured,
            (false, Some(ids)) => Senders::AllowList(ids),
            (true, None) => Senders::Any,
            (true, Some(_)) => return Err(Error::BadAllowList),
        };
        let table = source::Table::new(config.sources, config.source_capacity)?;
        let nros_safety_frame_config { data_id, source_id, .. } = *config;
        let config = Config { data_id, source_id, senders, limits: limits!(config) };
        let limits = Receiver::check_config(&config, table.capacity())?;
        // It is too large for a small stack, so it is made where it lies.
        state::place(receiver)?.write(Receiver::IDLE);
        state::seal(receiver);
        state::exclusive(receiver).map(|made| made.start(&config, limits, table.vacated()))
    }

    /// Forgets every sender's sequence. The next message of each counts as its first.
    fn nros_safety_frame_receiver_reset(receiver: *mut nros_safety_frame_receiver) {
        state::exclusive(receiver).map(Receiver::reset)
    }

    /// Checks a frame. `now_ns` is on the clock that the sender stamps with; it also times silences
    /// and pace, so pass it even without max_age_ns.
    fn nros_safety_frame_validate(
        receiver: *mut nros_safety_frame_receiver,
        frame: *const u8,
        frame_len: usize,
        now_ns: i64,
        verdict: *mut Verdict,
    ) {
        verdict::validate(receiver, nros_safety_message::of(frame, frame_len), now_ns, verdict)
    }

    /// Checks the 18 bytes at `header` with a payload that lies elsewhere. The payload's offset is 0.
    fn nros_safety_frame_validate_parts(
        receiver: *mut nros_safety_frame_receiver,
        header: *const u8,
        payload: *const u8,
        payload_len: usize,
        now_ns: i64,
        verdict: *mut Verdict,
    ) {
        let (verdict, receiver) = (verdict::cleared(verdict)?, state::exclusive(receiver)?);
        let header = input(header.cast::<[u8; HEADER_LEN]>())?;
        let arrival = Arrival::at(now_ns);
        match nros_safety_message::of(payload, payload_len).load()? {
            Ok(payload) => receiver.check(header, payload.data, false, &arrival, None, verdict),
            Err(len) => receiver.note_too_large(len, verdict),
        }
        Ok(())
    }

    /// The fewest flipped bits that can pass the CRC of a frame with this payload, or 0 if too long.
    pub extern "C" fn nros_safety_frame_hamming_distance(payload_len: usize) -> u32 {
        frame::hamming_distance(payload_len).unwrap_or(0)
    }
);
