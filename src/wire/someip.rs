//! SOME/IP's own header, and how messages lie in a datagram.

/// The length of the header.
pub const HEADER_LEN: usize = 16;
/// Where the request ID starts. The header's length counts from here.
pub const REQUEST_ID: usize = 8;
/// The only protocol version there is.
pub const PROTOCOL_VERSION: u8 = 1;

/// The message type of a request that expects a response.
pub const REQUEST: u8 = 0x00;
/// That of one that expects none.
pub const REQUEST_NO_RETURN: u8 = 0x01;
/// That of an event.
pub const NOTIFICATION: u8 = 0x02;
/// That of a response.
pub const RESPONSE: u8 = 0x80;
/// That of a response that reports an error.
pub const ERROR: u8 = 0x81;

crate::named::named_enum! {
    /// The return codes that SOME/IP defines. A service's own go from 0x20 to 0x5E.
    pub enum ReturnCode: u8 {
        Ok = 0, "ok", "E_OK: no error.";
        NotOk = 1, "not_ok", "E_NOT_OK: an error without a code of its own.";
        UnknownService = 2, "unknown_service", "E_UNKNOWN_SERVICE: the server does not have this service ID.";
        UnknownMethod = 3, "unknown_method", "E_UNKNOWN_METHOD: the service does not have this method ID.";
        NotReady = 4, "not_ready", "E_NOT_READY: the service cannot take the call now.";
        NotReachable = 5, "not_reachable", "E_NOT_REACHABLE: the system that runs the service cannot be reached.";
        Timeout = 6, "timeout", "E_TIMEOUT: a timeout occurred.";
        WrongProtocolVersion = 7, "wrong_protocol_version", "E_WRONG_PROTOCOL_VERSION: the protocol version is not supported.";
        WrongInterfaceVersion = 8, "wrong_interface_version", "E_WRONG_INTERFACE_VERSION: the interface version differs.";
        MalformedMessage = 9, "malformed_message", "E_MALFORMED_MESSAGE: the message could not be taken apart.";
        WrongMessageType = 10, "wrong_message_type", "E_WRONG_MESSAGE_TYPE: the message type was not expected.";
        E2eRepeated = 11, "e2e_repeated", "E_E2E_REPEATED: the request is a repeat.";
        E2eWrongSequence = 12, "e2e_wrong_sequence", "E_E2E_WRONG_SEQUENCE: the request is out of sequence.";
        E2e = 13, "e2e", "E_E2E: the request failed another E2E check.";
        E2eNotAvailable = 14, "e2e_not_available", "E_E2E_NOT_AVAILABLE: no E2E check was made.";
        E2eNoNewData = 15, "e2e_no_new_data", "E_E2E_NO_NEW_DATA: there was nothing to check.";
    }
}

/// The fields of a header, as they came. No CRC covers the first two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// The service ID, and below it the method ID.
    pub message_id: u32,
    /// How many bytes follow this field.
    pub length: u32,
    /// Who has made the request.
    pub client_id: u16,
    /// Counts from 1 and skips 0, which means that the sender does not count.
    pub session_id: u16,
    /// Always 1.
    pub protocol_version: u8,
    /// The service's major version.
    pub interface_version: u8,
    /// Such as [`REQUEST`].
    pub message_type: u8,
    /// A [`ReturnCode`], or one of the service's own.
    pub return_code: u8,
}

impl Header {
    /// The header at the start of `message`, if that is long enough.
    #[inline]
    pub fn read(message: &[u8]) -> Option<Self> {
        let bytes = u128::from_be_bytes(*message.first_chunk()?);
        let [protocol_version, interface_version, message_type, return_code] =
            (bytes as u32).to_be_bytes();
        Some(Self {
            message_id: (bytes >> 96) as u32,
            length: (bytes >> 64) as u32,
            client_id: (bytes >> 48) as u16,
            session_id: (bytes >> 32) as u16,
            protocol_version,
            interface_version,
            message_type,
            return_code,
        })
    }

    /// The header as it is sent.
    #[inline]
    pub fn bytes(&self) -> [u8; HEADER_LEN] {
        let request_id = u32::from(self.client_id) << 16 | u32::from(self.session_id);
        let last =
            [self.protocol_version, self.interface_version, self.message_type, self.return_code];
        let words = [self.message_id, self.length, request_id, u32::from_be_bytes(last)];
        words.into_iter().fold(0, |bytes: u128, word| bytes << 32 | u128::from(word)).to_be_bytes()
    }

    /// Whether it is a response that reports an error.
    #[inline]
    pub fn is_error(&self) -> bool {
        self.message_type == ERROR || self.message_type == RESPONSE && self.return_code != 0
    }
}

/// The first message of a datagram, and what follows it. Where the length field cannot be right,
/// the first message is all that is left, so that a check refuses it.
#[inline]
pub fn split_first(datagram: &[u8]) -> (&[u8], &[u8]) {
    let len = Header::read(datagram)
        .and_then(|header| (header.length as usize).checked_add(REQUEST_ID))
        .filter(|&len| len >= HEADER_LEN);
    len.and_then(|len| datagram.split_at_checked(len)).unwrap_or((datagram, &[]))
}
