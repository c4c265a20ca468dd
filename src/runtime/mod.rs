//! A publisher and a subscriber that run any format over the caller's transport.
//!
//! ```
//! use nros_safety::runtime::{Publisher, Subscriber};
//! use nros_safety::supervision::Metrics;
//! use nros_safety::{Message, frame};
//!
//! let config = frame::Config { data_id: 1, source_id: 2, ..Default::default() };
//! let metrics = Metrics::new("brake")?;
//! let mut subscriber = Subscriber::new(frame::Receiver::new(&config)?, (), &metrics)?;
//!
//! let wire = |message: Message| {
//!     assert_eq!(subscriber.deliver(message).payload(), Some(&b"stop"[..]));
//!     Ok::<(), std::io::Error>(())
//! };
//! Publisher::new(frame::Sender::new(&config), wire, [0; 64]).publish(b"stop")?;
//! assert_eq!(metrics.snapshot().usable, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod publisher;
#[cfg(feature = "std")]
mod shared_publisher;
pub(crate) mod subscriber;
mod transport;
#[cfg(feature = "std")]
mod worker;

pub use crate::{Health, channel::Sample, channel::outlet::Receipt};
pub use publisher::{PublishError, Publisher};
pub use subscriber::Subscriber;
pub use transport::{Reader, Writer};
#[cfg(feature = "std")]
pub use {
    crate::{supervision::MonitorThread, sync::Guard},
    shared_publisher::SharedPublisher,
    worker::{Failure, Worker, WorkerStats},
};
