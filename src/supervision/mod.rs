//! Watching a stream of verdicts, of any format.

mod copies;
mod events;
mod metrics;
#[cfg(feature = "std")]
mod monitor_thread;
mod rate;
mod render;
mod report;
mod state_machine;
mod topic;
mod watchdog;
mod window;

pub use crate::{ChannelState, Liveness};
pub use events::{Event, EventLog, EventSink};
pub use metrics::{Metrics, Recorder, Snapshot};
#[cfg(feature = "std")]
pub use monitor_thread::MonitorThread;
pub use rate::{Alert, RateConfig, RateMonitor};
pub use state_machine::{StateLimits, StateMachine, StateMachineConfig, StateRule};
pub use topic::Topic;
pub use watchdog::{Watchdog, Watched};
pub use window::Window;

pub(crate) use copies::Copies;
pub(crate) use report::{Report, SenderName};
pub(crate) use state_machine::{History, Machine};
pub(crate) use watchdog::Timer;
pub(crate) use window::WideWindow;

#[cfg(feature = "ffi")]
pub(crate) use render::{check_topics, write_json, write_prometheus};

// Names by which cbindgen.toml gives fields their types in C.
const STATUS_SLOTS: usize = crate::Status::SLOTS;
type TextByte = u8;
type TopicInPlace = Topic;
