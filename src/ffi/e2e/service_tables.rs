//! What `nros-safety generate` makes of a channel file's SOME/IP channels: a constant description,
//! and static state. Start checks it all, so it may also be written by hand.

use super::autosar::nros_safety_autosar_config;
use super::state_machine::nros_safety_state_machine_config;
use crate::ffi::prelude::*;
use crate::service::{Call, Client, Description, Direction, Role, Service, Slot};
use crate::supervision::Metrics;

pub type nros_safety_service_role = u8;

/// An event, a method's requests, or its responses. No time may be longer than 65535 ms.
#[repr(C)]
pub struct nros_safety_service_channel {
    /// The topic of its metrics, or NULL.
    pub name: *const c_char,
    /// The message ID: the service ID, and below it the method ID.
    pub id: u32,
    pub role: nros_safety_service_role,
    /// 0 if this node sends and receives it, 1 if it only sends it, and 2 if it only receives it.
    pub direction: u8,
    /// With 1, interface_version is sent and no other is taken. With 0, 1 is sent and any is taken.
    pub has_interface_version: u8,
    pub interface_version: u8,
    pub period_ms: u32,
    /// The longest silence: by default three and a half periods, and no limit without a period. For
    /// responses it is how long a call waits, and without a period the default is 1 s.
    pub timeout_ms: u32,
    /// The longest silence before the first usable message. The default is a second more.
    pub first_timeout_ms: u32,
    /// If set, payloads are released only while the channel is valid. Windows hold up to 32.
    pub state_machine: *const nros_safety_state_machine_config,
    /// The service sets the method word's type and result. For requests max_delta_counter is by
    /// default any jump.
    pub config: nros_safety_autosar_config,
}

impl nros_safety_service_channel {
    pub(crate) fn load(&self) -> Result<Description, Error> {
        // SAFETY: the header's contract.
        let limits =
            (!self.state_machine.is_null()).then(|| unsafe { input(self.state_machine) }?.load());
        let directions = [Direction::Both, Direction::Send, Direction::Receive];
        let has_version = flag(self.has_interface_version, Error::BadInterfaceVersion)?;
        require(has_version || self.interface_version == 0, Error::BadInterfaceVersion)?;
        Ok(Description {
            id: self.id,
            role: Role::from_number(self.role).ok_or(Error::BadRole)?,
            direction: *directions.get(usize::from(self.direction)).ok_or(Error::BadDirection)?,
            config: self.config.load()?,
            interface_version: has_version.then_some(self.interface_version),
            period_ms: self.period_ms,
            timeout_ms: self.timeout_ms,
            first_timeout_ms: self.first_timeout_ms,
            state_machine: limits.transpose()?,
        })
    }
}

/// The state of one channel.
#[repr(C)]
pub struct nros_safety_service_slot {
    opaque: [u64; 36],
}

/// The counts of one channel.
#[repr(C)]
pub struct nros_safety_service_metrics {
    opaque: [u64; 108],
}

/// Room for one call in flight.
#[repr(C)]
pub struct nros_safety_call {
    opaque: [u64; 4],
}

/// What a server remembers of one client of one method.
#[repr(C)]
pub struct nros_safety_client {
    opaque: [u64; 20],
}

const _: () = assert!(state::fits::<Slot, nros_safety_service_slot>());
const _: () = assert!(state::fits::<Metrics, nros_safety_service_metrics>());
const _: () = assert!(state::fits::<Call, nros_safety_call>());
const _: () = assert!(state::fits::<Client, nros_safety_client>());

export!(
    /// The rest of a service's state.
    type nros_safety_service_state = Opaque<Service<'static>, Words<13>, Kind<32>>;
);

/// A service. It and all that it points to must outlast its use.
#[repr(C)]
pub struct nros_safety_service {
    /// In the order of their IDs, with a method's requests before its responses.
    pub channels: *const nros_safety_service_channel,
    pub channel_count: usize,
    /// One for each channel.
    pub slots: *mut nros_safety_service_slot,
    /// NULL, or one for each channel.
    pub metrics: *mut nros_safety_service_metrics,
    pub state: *mut nros_safety_service_state,
}
