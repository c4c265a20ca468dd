//! Why a call was refused. What is wrong with a received message is a verdict instead.

use crate::named::named_enum;

named_enum! {
    /// Why a call was refused. The numbers are the C API's results, and never change. Those that
    /// only C or C++ can meet exist with the feature `ffi` alone.
    #[derive(thiserror::Error)]
    #[error("{}: {}", self.name(), self.meaning())]
    #[non_exhaustive]
    pub enum Error: u32 {
        @"ffi" NullPointer = 1, "null_pointer", "A pointer that the call needs is NULL.";
        @"ffi" MisalignedPointer = 2, "misaligned_pointer", "State or storage is not aligned for its type.";
        @"ffi" NotInitialized = 3, "not_initialized", "The state has not been through a successful init.";
        @"ffi" WrongType = 4, "wrong_type", "The state was initialized as another type.";
        @"ffi" StateMoved = 5, "state_moved", "The state was copied or moved after init, which its type forbids.";
        BufferTooSmall = 6, "buffer_too_small", "The buffer is too small for what must go into it.";
        MessageTooLarge = 7, "message_too_large", "The message is longer than the stated limit.";
        WrongLength = 8, "wrong_length", "The configuration does not allow a message of this length.";
        @"ffi" BadArgument = 9, "bad_argument", "An argument holds a value that its type does not define.";
        Busy = 10, "busy", "The object is in use by a call that this one cannot wait for.";
        Closed = 11, "closed", "The publisher is closed.";
        InUse = 12, "in_use", "A worker owns this publisher, or another subscriber or watch has these metrics or this receiver.";
        @"ffi" TransportFailed = 13, "transport_failed", "The transport reported an error.";
        @"ffi" NoMessage = 14, "no_message", "The transport has no message now, or the datagram has none left.";
        @"ffi" NoEvent = 15, "no_event", "The event log is empty, or the service's poll has nothing left to report.";
        OutOfResources = 16, "out_of_resources", "The system refused memory or a thread.";
        Stopped = 17, "stopped", "The worker or the monitor thread has been stopped.";
        @"ffi" Abandoned = 18, "abandoned", "The worker was destroyed with this message still queued.";
        @"ffi" CallbackThrew = 19, "callback_threw", "C++ only: the wrapper caught an exception from a callback.";

        QueueFull = 20, "queue_full", "The queue is full.";
        QueueEmpty = 21, "queue_empty", "The queue is empty.";
        @"ffi" NotReserved = 22, "not_reserved", "Commit was called without a reserve before it.";
        @"ffi" NotPeeked = 23, "not_peeked", "Release was called without a peek before it.";

        UserDataTooLarge = 30, "user_data_too_large", "User data has a size above 3.";
        MalformedUserData = 31, "malformed_user_data", "The sub-TLV's type or length is not the expected one, or its size is 0.";
        UserDataCrcFailure = 32, "user_data_crc_failure", "The secured sub-TLV's CRC differs.";
        MalformedSomeip = 33, "malformed_someip", "The SOME/IP header's length or message type does not fit the message.";
        NotAUsableRequest = 34, "not_a_usable_request", "A response needs a request of its own: a usable one, or for an error an intact one.";
        NotAMethodProfile = 35, "not_a_method_profile", "The profile has no method word.";
        @"ffi" NotUsable = 36, "not_usable", "C++ only: the payload of a sample that is not usable was asked for.";
        ClockFailed = 37, "clock_failed", "The clock could not tell the time.";
        Forked = 38, "forked", "The object's thread belongs to the process that this one was forked from.";
        DuplicateTopic = 39, "duplicate_topic", "Two snapshots have the same topic, so their series could not be told apart.";
        NotStarted = 40, "not_started", "The bus or the service has not been started.";
        UnknownId = 41, "unknown_id", "The bus or the service does not send this ID, or has no such channel. The other end of a link is generated with --mirror.";
        NoCounts = 42, "no_counts", "The bus or the service keeps no counts.";
        TooManyCalls = 50, "too_many_calls", "The config's array `calls` has no room for another call, or an open call of this method is 65535 calls old.";
        NoAnswerWanted = 51, "no_answer_wanted", "The request has been answered, expects no response, or is a copy.";

        BadMaxAgeNs = 100, "bad_max_age_ns", "max_age_ns is 2^63 or more, as a negative number would be.";
        BadMaxSkewNs = 101, "bad_max_skew_ns", "max_skew_ns is 2^63 or more, or is set without max_age_ns.";
        BadSlotSilenceNs = 102, "bad_slot_silence_ns", "slot_silence_ns is 2^63 or more.";
        BadMinPayloadLen = 104, "bad_min_payload_len", "min_payload_len is above the longest payload allowed.";
        BadMaxPayloadLen = 105, "bad_max_payload_len", "max_payload_len is above 256 MiB.";
        @"ffi" BadSources = 106, "bad_sources", "sources is NULL or misaligned, while source_capacity is not 0.";
        BadSourceCapacity = 107, "bad_source_capacity", "source_capacity is 0 for a table, above 65535, or below the allow-list's length.";
        BadAllowList = 108, "bad_allow_list", "allow_list is empty, NULL with a length, or set together with any_source.";
        @"ffi" BadAnySource = 109, "bad_any_source", "any_source is neither 0 nor 1.";
        @"ffi" BadAcceptUnprotected = 110, "bad_accept_unprotected", "accept_unprotected is neither 0 nor 1.";

        @"ffi" BadProfile = 120, "bad_profile", "profile is not set.";
        BadDataId = 121, "bad_data_id", "data_id is wider than the profile and mode allow, or is set where data_id_list applies.";
        BadDataIdList = 122, "bad_data_id_list", "data_id_list is set, but the profile is neither 2 nor 22.";
        BadDataIdMode = 123, "bad_data_id_mode", "The profile does not have this data_id_mode.";
        BadOffsetBits = 124, "bad_offset_bits", "offset_bits is not a whole byte, or puts the header past the end or into the SOME/IP header.";
        BadCrcOffsetBits = 125, "bad_crc_offset_bits", "crc_offset_bits is not a whole byte inside the frame, or the profile is neither 1 nor 11.";
        BadCounterOffsetBits = 126, "bad_counter_offset_bits", "counter_offset_bits is not a free nibble inside the frame, or the profile is neither 1 nor 11.";
        BadDataIdNibbleOffsetBits = 127, "bad_data_id_nibble_offset_bits", "data_id_nibble_offset_bits is not a free nibble inside the frame, or the profile is neither 1 nor 11.";
        BadMinLen = 128, "bad_min_len", "min_len is above max_len, or differs from it in a profile of fixed length.";
        BadMaxLen = 129, "bad_max_len", "max_len is below the header's length, above the profile's limit, or missing for a fixed length.";
        BadMaxDeltaCounter = 130, "bad_max_delta_counter", "max_delta_counter is above the counter's highest value.";
        BadSyncCounterInit = 131, "bad_sync_counter_init", "sync_counter_init is set, but the profile is neither 1 nor 2.";
        BadMaxNoNewOrRepeatedData = 132, "bad_max_no_new_or_repeated_data", "max_no_new_or_repeated_data is above the counter's highest value, or the profile is neither 1 nor 2.";
        BadBeforeRelease42 = 133, "bad_before_release_4_2", "before_release_4_2 is neither 0 nor 1, or the profile is neither 1 nor 2.";
        BadInvertCrc = 134, "bad_invert_crc", "invert_crc is neither 0 nor 1, or the profile is neither 1 nor 11.";
        BadSourceId = 135, "bad_source_id", "source_id is wider than 28 bits, or the profile has no method word.";
        BadMessageType = 136, "bad_message_type", "message_type is not defined, or the profile has no method word.";
        BadMessageResult = 137, "bad_message_result", "message_result is not defined, or is an error in a request.";
        BadCounter = 138, "bad_counter", "The counter is above the profile's highest value.";
        @"ffi" BadStandardReceiver = 139, "bad_standard_receiver", "standard_receiver is neither 0 nor 1.";
        BadSomeip = 140, "bad_someip", "someip is neither 0 nor 1, someip_coverage is not defined or is set without it, or a bus has someip or one of vsomeip's profiles.";

        BadWindowSizeInit = 150, "bad_window_size_init", "window_size_init is above window_size_valid, or below min_ok_init + max_error_init.";
        BadWindowSizeValid = 151, "bad_window_size_valid", "window_size_valid is above 255 (32 in a bare channel, 16 on a bus), or below min_ok_valid + max_error_valid.";
        BadWindowSizeInvalid = 152, "bad_window_size_invalid", "window_size_invalid is above window_size_valid, or below min_ok_invalid + max_error_invalid.";
        BadMinOkInit = 153, "bad_min_ok_init", "min_ok_init is below min_ok_valid.";
        BadMinOkValid = 154, "bad_min_ok_valid", "min_ok_valid is 0.";
        BadMinOkInvalid = 155, "bad_min_ok_invalid", "min_ok_invalid is below min_ok_init.";
        BadMaxErrorInit = 156, "bad_max_error_init", "max_error_init is above max_error_valid.";
        BadMaxErrorInvalid = 157, "bad_max_error_invalid", "max_error_invalid is above max_error_init.";
        @"ffi" BadClearToInvalid = 158, "bad_clear_to_invalid", "clear_to_invalid is neither 0 nor 1.";
        @"ffi" BadTransitToInvalidExtended = 159, "bad_transit_to_invalid_extended", "transit_to_invalid_extended is neither 0 nor 1.";
        @"ffi" BadKeepWindowOnError = 160, "bad_keep_window_on_error", "keep_window_on_error is neither 0 nor 1.";

        BadDepth = 170, "bad_depth", "depth is above 2^30.";
        BadQueueMaxLen = 171, "bad_queue_max_len", "The queue's max_len is above 256 MiB.";
        BadTopic = 172, "bad_topic", "topic is longer than 255 bytes, holds a NUL, or is not UTF-8.";
        @"ffi" BadTransport = 173, "bad_transport", "The transport lacks the function that the call needs.";
        @"ffi" BadClock = 174, "bad_clock", "clock lacks a function that is needed, and this target has no system clock.";
        BadTimeoutNs = 175, "bad_timeout_ns", "timeout_ns is 0, or 2^63 or more.";
        BadIntervalNs = 176, "bad_interval_ns", "interval_ns is 2^63 or more.";
        BadThresholds = 177, "bad_thresholds", "A threshold is set for a status that is no violation.";
        @"ffi" BadEventLog = 178, "bad_event_log", "event_log is NULL or misaligned while it has a capacity, or is set without one.";
        BadTicksPerSecond = 179, "bad_ticks_per_second", "ticks_per_second is 0.";
        @"ffi" BadWatch = 180, "bad_watch", "watch is not defined, or source_id or gid is set without being watched.";

        BadFrameLen = 190, "bad_frame_len", "The frame's length is 0, or above 255 in a custom layout or 65535 in a profile.";
        BadBytes = 191, "bad_bytes", "The protected bytes do not lie inside a frame of one length, or hold nothing but the checksum.";
        BadPaddedLen = 192, "bad_padded_len", "The padded length is below the frame's or above 65535, or the frame's length varies.";
        BadPeriodMs = 193, "bad_period_ms", "period_ms is above 65535.";
        BadTimeoutMs = 194, "bad_timeout_ms", "timeout_ms, by default three and a half periods, is above 65535 or not above the period.";
        BadFirstTimeoutMs = 195, "bad_first_timeout_ms", "first_timeout_ms is below the timeout or above 65535, or there is no timeout.";
        BadChannelCount = 196, "bad_channel_count", "A bus or a service has no channel, or more than 4096.";
        RepeatedId = 197, "repeated_id", "Two channels have one ID, but differ in length or direction, or the later writes into the earlier's bytes.";
        BadGroups = 198, "bad_groups", "More than 8 channels share a frame, or they do not follow each other.";
        BadChecksumOffsetBits = 199, "bad_checksum_offset_bits", "checksum_offset_bits is not a whole byte inside the frame, or for a nibble sum a nibble among the covered bytes.";
        BadChecksumBigEndian = 200, "bad_checksum_big_endian", "checksum_big_endian is set, but the checksum is no 16-bit CRC.";
        BadCrcStart = 201, "bad_crc_start", "crc_start is wider than the CRC, or the checksum is no CRC.";
        BadPrepended = 202, "bad_prepended", "prepended is set, but the checksum is no CRC.";
        BadAppended = 203, "bad_appended", "appended has more than 4 bytes, or the checksum is no CRC.";
        BadConstant = 204, "bad_constant", "constant is wider than the checksum.";
        BadConstants = 205, "bad_constants", "constants does not have one entry of the checksum's width for each counter value, or constant is set too.";
        BadCounterBits = 206, "bad_counter_bits", "counter_bits is not from 2 to 8, although the counter has other settings.";
        BadCounterPlace = 207, "bad_counter_place", "counter_offset_bits puts the counter outside the covered bytes, or onto the checksum.";
        BadCounterModulus = 208, "bad_counter_modulus", "counter_modulus is below 2, or above what counter_bits holds.";
        BadCounterStep = 209, "bad_counter_step", "counter_step is not below the modulus.";

        BadRole = 220, "bad_role", "role is not defined, or does not fit the ID or the profile: events have method IDs from 0x8000, and no method word.";
        @"ffi" BadDirection = 221, "bad_direction", "direction is not defined.";
        BadChannelOrder = 222, "bad_channel_order", "A service's channels are not in the order of their IDs with requests before responses, or one comes twice.";
        BadResponse = 223, "bad_response", "A method's responses have no channel for its requests, or another profile than those.";
        BadMethodCoverage = 224, "bad_method_coverage", "Nothing under the CRC ties a response to its call: the profile has no method word, and does not cover the request ID.";
        BadRun = 225, "bad_run", "run is 0, although there is room for calls.";
        BadCalls = 226, "bad_calls", "calls has room for more than 1024, or is NULL or misaligned with a capacity.";
        BadClients = 227, "bad_clients", "clients has room for more than 1024, or is NULL or misaligned with a capacity.";
        BadLongestDelayNs = 228, "bad_longest_delay_ns", "longest_delay_ns is 2^63 or more.";
        @"ffi" BadInterfaceVersion = 229, "bad_interface_version", "has_interface_version is neither 0 nor 1, or interface_version is set without it.";
    }
}

/// `Ok` if `condition` holds.
#[inline(always)]
pub(crate) fn require(condition: bool, otherwise: Error) -> Result<(), Error> {
    if condition {
        return Ok(());
    }
    core::hint::cold_path();
    Err(otherwise)
}

/// `require` and `?` for a `const fn`.
#[cfg(feature = "safety-e2e")]
macro_rules! ensure {
    ($condition:expr, $otherwise:ident) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::$otherwise);
        }
    };
}

/// `?` for a `const fn`.
#[cfg(feature = "safety-e2e")]
macro_rules! attempt {
    ($outcome:expr) => {
        match $outcome {
            Ok(value) => value,
            Err(error) => return Err(error),
        }
    };
}

#[cfg(feature = "safety-e2e")]
pub(crate) use {attempt, ensure};
