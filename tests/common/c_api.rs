//! Every format through the C API, behind safe calls.

use nros_safety::Verdict;
use nros_safety::ffi::{attachment::*, autosar::*, autosar_profiles::*, frame::*};

/// What C's `= {0}` gives.
pub fn zeroed<T>() -> T {
    // SAFETY: used for the C API's types alone, for which all zeros is a value.
    unsafe { std::mem::zeroed() }
}

pub fn c_profile(name: &str) -> &'static nros_safety_profile {
    match name {
        "1" => &nros_safety_profile_01,
        "2" => &nros_safety_profile_02,
        "4" => &nros_safety_profile_04,
        "4m" => &nros_safety_profile_04m,
        "5" => &nros_safety_profile_05,
        "6" => &nros_safety_profile_06,
        "7" => &nros_safety_profile_07,
        "7m" => &nros_safety_profile_07m,
        "8" => &nros_safety_profile_08,
        "8m" => &nros_safety_profile_08m,
        "11" => &nros_safety_profile_11,
        "22" => &nros_safety_profile_22,
        "44" => &nros_safety_profile_44,
        "44m" => &nros_safety_profile_44m,
        "vsomeip_5" => &nros_safety_profile_vsomeip_05,
        _ => panic!("no profile {name}"),
    }
}

/// A sender and a receiver. An attachment is the first 37 bytes of its message.
#[expect(clippy::large_enum_variant, reason = "a test holds one")]
pub enum Channel {
    Frame(nros_safety_frame_sender, nros_safety_frame_receiver),
    Attachment(nros_safety_attachment_sender, nros_safety_attachment_receiver),
    Autosar(nros_safety_autosar_sender, nros_safety_autosar_receiver),
}

impl Channel {
    pub fn frame(data_id: u16, source_id: u16, max_age_ns: u64) -> Self {
        let config = nros_safety_frame_config { data_id, source_id, max_age_ns, ..zeroed() };
        let (mut tx, mut rx) = zeroed();
        // SAFETY: every pointer comes from a reference.
        let results = unsafe {
            [
                nros_safety_frame_sender_init(&mut tx, &config),
                nros_safety_frame_receiver_init(&mut rx, &config),
            ]
        };
        assert_eq!(results, [0, 0]);
        Self::Frame(tx, rx)
    }

    pub fn attachment(gid: [u8; 16], max_age_ns: u64) -> Self {
        let config = nros_safety_attachment_config {
            max_age_ns,
            allow_list: gid.as_ptr(),
            allow_list_len: 1,
            ..zeroed()
        };
        let (mut tx, mut rx) = zeroed();
        // SAFETY: every pointer comes from a reference.
        let results = unsafe {
            [
                nros_safety_attachment_sender_init(&mut tx, gid.as_ptr()),
                nros_safety_attachment_receiver_init(&mut rx, &config),
            ]
        };
        assert_eq!(results, [0, 0]);
        Self::Attachment(tx, rx)
    }

    pub fn autosar(config: &nros_safety_autosar_config) -> Self {
        let (mut tx, mut rx) = zeroed();
        // SAFETY: every pointer comes from a reference.
        let results = unsafe {
            [
                nros_safety_autosar_sender_init(&mut tx, config),
                nros_safety_autosar_receiver_init(&mut rx, config),
            ]
        };
        assert_eq!(results, [0, 0]);
        Self::Autosar(tx, rx)
    }

    pub fn set_sender_counter(&mut self, counter: u64) {
        // SAFETY: every pointer comes from a reference.
        let result = unsafe {
            match self {
                Self::Frame(tx, _) => nros_safety_frame_sender_set_counter(tx, counter as u32),
                Self::Attachment(tx, _) => {
                    nros_safety_attachment_sender_set_counter(tx, counter as i64)
                }
                Self::Autosar(tx, _) => nros_safety_autosar_sender_set_counter(tx, counter as u32),
            }
        };
        assert_eq!(result, 0);
    }

    /// Makes `counter` the one that is due, at both ends.
    pub fn start_at(&mut self, counter: u64) {
        self.set_sender_counter(counter);
        // SAFETY: every pointer comes from a reference.
        let result = unsafe {
            match self {
                Self::Frame(_, rx) => nros_safety_frame_receiver_reset(rx),
                Self::Attachment(_, rx) => nros_safety_attachment_receiver_reset(rx),
                Self::Autosar(_, rx) => {
                    nros_safety_autosar_receiver_set_counter(rx, counter as u32)
                }
            }
        };
        assert_eq!(result, 0);
    }

    pub fn protect(&mut self, bytes: &mut [u8], now_ns: i64) {
        // SAFETY: every pointer comes from a reference, with its length.
        let result = unsafe {
            match self {
                Self::Frame(tx, _) => {
                    nros_safety_frame_protect(tx, bytes.as_mut_ptr(), bytes.len(), now_ns)
                }
                Self::Attachment(tx, _) => {
                    let (side, payload) = bytes.split_at_mut(37);
                    nros_safety_attachment_protect(
                        tx,
                        payload.as_ptr(),
                        payload.len(),
                        now_ns,
                        side.as_mut_ptr(),
                    )
                }
                Self::Autosar(tx, _) => {
                    nros_safety_autosar_protect(tx, bytes.as_mut_ptr(), bytes.len())
                }
            }
        };
        assert_eq!(result, 0);
    }

    pub fn no_new_data(&mut self) -> Verdict {
        let (Self::Autosar(_, rx), mut verdict) = (self, Verdict::default()) else {
            panic!("only a profile has cycles");
        };
        // SAFETY: both pointers come from references.
        assert_eq!(unsafe { nros_safety_autosar_no_new_data(rx, &mut verdict) }, 0);
        verdict
    }

    pub fn validate(&mut self, bytes: &[u8], now_ns: i64) -> Verdict {
        let mut verdict = Verdict::default();
        // SAFETY: every pointer comes from a reference, with its length.
        let result = unsafe {
            match self {
                Self::Frame(_, rx) => nros_safety_frame_validate(
                    rx,
                    bytes.as_ptr(),
                    bytes.len(),
                    now_ns,
                    &mut verdict,
                ),
                Self::Attachment(_, rx) => {
                    let (side, payload) = bytes.split_at(bytes.len().min(37));
                    nros_safety_attachment_validate(
                        rx,
                        payload.as_ptr(),
                        payload.len(),
                        side.as_ptr(),
                        side.len(),
                        now_ns,
                        &mut verdict,
                    )
                }
                Self::Autosar(_, rx) => {
                    nros_safety_autosar_validate(rx, bytes.as_ptr(), bytes.len(), &mut verdict)
                }
            }
        };
        assert_eq!(result, 0);
        verdict
    }
}
