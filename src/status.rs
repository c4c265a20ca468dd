//! What can be found out about a message.

use crate::named::named_enum;

named_enum! {
    /// What a check found, and the kind of an event, a count or an alert.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Status: u8 {
        #[default]
        NotChecked = 0, "not_checked", "Nothing was checked.";
        Ok = 1, "ok", "Usable and valid: intact, new, fresh, from the right sender, and nothing was lost before it.";
        SequenceGap = 2, "sequence_gap", "Usable, but `gap` messages before it are missing. Expected and received are counters.";
        Restarted = 3, "restarted", "Usable, but the sender began a new run or took over another's slot. `gap` messages are known to be missing. Expected and received are counters.";
        HeaderTooShort = 4, "header_too_short", "There are too few bytes for a header. Expected and received are lengths.";
        MalformedHeader = 5, "malformed_header", "A field holds what the format forbids: the GID's length, counter 15 in profiles 1 and 11, or SOME/IP's message type or a version.";
        Unprotected = 6, "unprotected", "The attachment has no CRC, and expected and received are its lengths. Or SOME/IP's error reply has none.";
        CrcFailure = 7, "crc_failure", "The message is damaged. Expected is the computed CRC, received the one that it carries.";
        WrongDataId = 8, "wrong_data_id", "The message is meant for another channel. Expected and received are data IDs.";
        WrongSource = 9, "wrong_source", "The sender is not allowed. For a frame, expected is the first allowed source ID.";
        SchemaViolation = 10, "schema_violation", "The length, received, breaks the limit, expected. If the two are equal, the type check said no.";
        StaleSample = 11, "stale_sample", "The message is too old. Expected is the maximum age and received its age, in nanoseconds.";
        FutureSample = 12, "future_sample", "The stamp lies too far ahead. Expected is the allowed skew and received its lead, in nanoseconds.";
        TooManySources = 13, "too_many_sources", "The sender is new and no slot is free. Expected is the number of slots.";
        Duplicate = 14, "duplicate", "The message repeats the last counter. Expected and received are counters.";
        OutOfOrder = 15, "out_of_order", "A later message was accepted already. Expected and received are counters.";
        TooLarge = 16, "too_large", "The message is longer than 256 MiB and was not read. Expected and received are lengths.";
        WrongLengthField = 17, "wrong_length_field", "AUTOSAR: the length field, received, is not the message's length, expected.";
        WrongMethod = 18, "wrong_method", "AUTOSAR: the method word's type, result or source ID differs. Expected and received are whole words.";
        WrongSequence = 19, "wrong_sequence", "AUTOSAR: the counter jumped further than allowed. Expected and received are counters.";
        Initial = 20, "initial", "Profiles 1 and 2, and custom layouts: the first intact frame. Usable only with before_release_4_2.";
        Synchronizing = 21, "synchronizing", "Profiles 1 and 2: the counter is on probation after a break. Usable unless before_release_4_2.";
        NoNewData = 22, "no_new_data", "A cycle passed without a message.";
        Timeout = 23, "timeout", "The watchdog tripped. A subscriber counts and reports this; no verdict carries it.";
        TransportError = 24, "transport_error", "Reading from the transport failed. A subscriber counts and reports this.";
        Probation = 25, "probation", "The sender has rebooted or a clock has stepped, or else this is a replay. The run is refused until it has kept pace for five messages. Expected and received are counters.";
        RepeatedRun = 26, "repeated_run", "The same run of messages has come again, as from a gateway that is stuck. Expected and received are counters.";
        WaitedTooLong = 27, "waited_too_long", "The message waited longer than the watchdog's timeout, expected. Received is how long it may have waited, in nanoseconds.";
        StateChanged = 28, "state_changed", "The channel's state changed. A subscriber counts and reports this; no verdict carries it.";
        LivenessChanged = 29, "liveness_changed", "The sender is alive, for the first time or again. A subscriber counts and reports this; no verdict carries it. The opposite change is a timeout.";
        UnknownId = 30, "unknown_id", "The bus or the service does not receive this ID, so nothing was checked.";
        Suspended = 31, "suspended", "The bus is suspended, so nothing was checked.";
    }
}

impl Status {
    /// The length of an array that a status indexes. It leaves room for more statuses.
    pub const SLOTS: usize = 32;

    /// Whether the status raises an event and can have a rate threshold: all but `Ok`.
    pub const fn is_violation(self) -> bool {
        !matches!(self, Self::Ok)
    }
}

named_enum! {
    /// The status that the AUTOSAR profile's own check gives.
    #[derive(Default)]
    pub enum AutosarStatus: u8 {
        #[default]
        None = 0, "none", "No AUTOSAR profile checked the message.";
        Ok = 1, "ok", "OK: the counter is the next one.";
        OkSomeLost = 2, "ok_some_lost", "OKSOMELOST: the counter jumped, within the allowed delta.";
        Repeated = 3, "repeated", "REPEATED: the counter is unchanged.";
        WrongSequence = 4, "wrong_sequence", "WRONGSEQUENCE: the counter jumped beyond the allowed delta.";
        NoNewData = 5, "no_new_data", "NONEWDATA: nothing arrived.";
        Error = 6, "error", "ERROR: the CRC or another header field differs.";
        WrongCrc = 7, "wrong_crc", "WRONGCRC, in profiles 1 and 2: the CRC or the data ID nibble differs.";
        Initial = 8, "initial", "INITIAL, in profiles 1 and 2: the first intact frame.";
        Sync = 9, "sync", "SYNC, in profiles 1 and 2: the continuity check has not finished.";
        InputError = 10, "input_error", "The standard's check would refuse the call, for a length or counter that is not allowed; or the type check said no.";
    }
}

named_enum! {
    /// A verdict of any format as the state machine takes it: AUTOSAR's ProfileCheckStatus.
    #[derive(Default)]
    pub enum CheckStatus: u8 {
        #[default]
        NotAvailable = 0, "not_available", "Nothing was checked.";
        Ok = 1, "ok", "The message is usable.";
        Repeated = 2, "repeated", "The message is a repeat.";
        WrongSequence = 3, "wrong_sequence", "The message is intact, but out of sequence.";
        Error = 4, "error", "The message failed another check.";
        NoNewData = 5, "no_new_data", "Nothing arrived.";
    }
}

named_enum! {
    /// A likely cause, beside what a status says for certain. It changes no verdict.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Hint: u8 {
        #[default]
        None = 0, "none", "There is nothing to add.";
        SharedIdentity = 1, "shared_identity", "The counter goes on from a run that had ended: two senders may share one GID or source ID.";
        SteadyDelay = 2, "steady_delay", "The delay has stopped growing, but a queue may still hold older messages.";
        BlankHeader = 3, "blank_header", "The header is all zeros or all ones: the sender may not protect this message at all.";
        Padded = 4, "padded", "The message seems to have `padding_len` bytes of padding at its end.";
        ErrorReply = 5, "error_reply", "The message is SOME/IP's error reply, and received is its return code. The status is unprotected, or wrong_method if a CRC vouches for it.";
        StrayResponse = 6, "stray_response", "The response answers no open call: it is late, a copy, or meant for another client.";
        Overtaken = 7, "overtaken", "The request is older than one of its client's that has come already.";
    }
}
