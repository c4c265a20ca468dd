//! nano-ros's zenoh attachment: 37 bytes beside an unchanged payload, with sequence, stamp, GID and a
//! 32-bit CRC. The CRC covers the payload alone.

use super::source::{self, limits, nros_safety_source};
use super::transport::nros_safety_message;
use super::verdict;
use crate::attachment::{self, Config, Gid, Receiver, Sender};
use crate::ffi::prelude::*;

/// What a receiver accepts. The fields without a comment are as in nros_safety_frame_config.
#[repr(C)]
pub struct nros_safety_attachment_config {
    /// 1 lets a message without a CRC, as any ROS 2 node sends it, go through the other checks.
    pub accept_unprotected: u8,
    pub max_age_ns: u64,
    pub max_skew_ns: u64,
    pub min_payload_len: usize,
    pub max_payload_len: usize,
    pub slot_silence_ns: u64,
    /// The GIDs to accept, 16 bytes each, one after another. NULL accepts whoever finds a slot.
    pub allow_list: *const u8,
    /// How many GIDs there are.
    pub allow_list_len: usize,
    pub sources: *mut nros_safety_source,
    pub source_capacity: usize,
}

export!(
    /// An attachment sender's state.
    type nros_safety_attachment_sender = Opaque<Sender, Words<6>, Kind<4>>;

    /// An attachment receiver's state.
    type nros_safety_attachment_receiver = Opaque<Receiver<'static>, Words<1032>, Kind<5>>;

    /// Makes a sender whose first sequence number is 1. `gid` has 16 bytes that no other sender uses.
    fn nros_safety_attachment_sender_init(
        sender: *mut nros_safety_attachment_sender,
        gid: *const u8,
    ) {
        state::init(sender, || input(gid.cast::<Gid>()).map(|&gid| Sender::new(gid)))
    }

    /// Sets the sequence number of the next attachment.
    fn nros_safety_attachment_sender_set_counter(
        sender: *mut nros_safety_attachment_sender,
        sequence: i64,
    ) {
        state::exclusive(sender).map(|sender| sender.set_counter(sequence))
    }

    /// Fills the 37 bytes at `attachment`. Send exactly those: nano-ros discards a longer attachment.
    fn nros_safety_attachment_protect(
        sender: *mut nros_safety_attachment_sender,
        payload: *const u8,
        payload_len: usize,
        now_ns: i64,
        attachment: *mut u8,
    ) {
        let sender = state::exclusive(sender)?;
        sender.protect_into(message(payload, payload_len)?, now_ns, array_mut(attachment)?)
    }

    /// Makes a receiver that has heard nobody yet.
    fn nros_safety_attachment_receiver_init(
        receiver: *mut nros_safety_attachment_receiver,
        config: *const nros_safety_attachment_config,
    ) {
        let config = input(config)?;
        let table = source::Table::new(config.sources, config.source_capacity)?;
        let config = Config {
            accept_unprotected: flag(config.accept_unprotected, Error::BadAcceptUnprotected)?,
            allow_list: source::allow_list(config.allow_list.cast::<Gid>(), config.allow_list_len)?,
            limits: limits!(config),
        };
        let limits = Receiver::check_config(&config, table.capacity())?;
        // It is too large for a small stack, so it is made where it lies.
        state::place(receiver)?.write(Receiver::IDLE);
        state::seal(receiver);
        state::exclusive(receiver).map(|made| made.start(&config, limits, table.vacated()))
    }

    /// Forgets every sender's sequence. The next message of each counts as its first.
    fn nros_safety_attachment_receiver_reset(receiver: *mut nros_safety_attachment_receiver) {
        state::exclusive(receiver).map(Receiver::reset)
    }

    /// Checks a payload against its attachment, as nros_safety_frame_validate does a frame. A missing
    /// attachment is NULL with length 0. Bytes past the 37th are ignored.
    fn nros_safety_attachment_validate(
        receiver: *mut nros_safety_attachment_receiver,
        payload: *const u8,
        payload_len: usize,
        attachment: *const u8,
        attachment_len: usize,
        now_ns: i64,
        verdict: *mut Verdict,
    ) {
        let message =
            nros_safety_message { data: payload, len: payload_len, attachment, attachment_len };
        verdict::validate(receiver, message, now_ns, verdict)
    }

    /// The fewest flipped bits in this payload and its CRC that can pass, or 0 if it is too long.
    pub extern "C" fn nros_safety_attachment_hamming_distance(payload_len: usize) -> u32 {
        attachment::hamming_distance(payload_len).unwrap_or(0)
    }
);
