//! Watching a stream of verdicts, of any format.

mod events;
mod metrics;
mod rate;
mod render;
mod state_machine;
mod topic;
mod watchdog;

pub use events::{Event, EventLog, EventSink};
pub use metrics::{Metrics, Recorder, Snapshot};
pub use rate::{Alert, RateConfig, RateMonitor};
pub use state_machine::{ChannelState, StateLimits, StateMachine, StateMachineConfig};
pub use topic::Topic;
pub use watchdog::{Liveness, Watchdog, Watched};

#[cfg(feature = "ffi")]
pub(crate) use render::{write_json, write_prometheus};
