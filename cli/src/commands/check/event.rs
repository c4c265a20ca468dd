//! A fault, or something else that has happened to a channel.

#[derive(Clone)]
pub struct Event<'a> {
    pub channel: &'a str,
    /// The bus or the peer. It is empty until the channel has had a frame.
    pub source: String,
    /// Since the capture's first frame, unless the frame's time is missing or in doubt.
    pub time_us: Option<i64>,
    /// Of a timeout, that of the first frame after it.
    pub line: u64,
    pub is_fault: bool,
    /// The library's name for it.
    pub status: &'static str,
    pub cause: String,
}

impl Event<'_> {
    pub fn time(&self) -> String {
        self.time_us.map_or("-".into(), seconds)
    }
}

/// Of a time that is not negative.
pub fn seconds(time_us: i64) -> String {
    format!("{}.{:06}", time_us / 1_000_000, time_us % 1_000_000)
}
