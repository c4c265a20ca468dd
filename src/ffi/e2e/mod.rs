//! The part of the C API that needs the feature `safety-e2e`.

pub mod attachment;
pub mod autosar;
pub mod autosar_profiles;
pub mod bus;
pub mod bus_sample;
pub mod channel;
mod checker;
#[cfg(feature = "std")]
pub mod ending;
pub mod frame;
mod lent;
pub mod metrics;
#[cfg(feature = "std")]
pub mod monitor_thread;
pub mod publisher;
pub mod rate_monitor;
mod receive;
#[cfg(feature = "std")]
mod registry;
pub mod sample;
pub mod service;
pub mod service_tables;
pub mod source;
pub mod state_machine;
pub mod subscriber;
pub mod subscriber_state;
#[cfg(feature = "std")]
pub mod system_clock;
pub mod time;
pub mod transport;
pub mod verdict;
pub mod watchdog;
#[cfg(feature = "std")]
pub mod worker;
