//! What protects one stream's messages: the library's own senders.

use crate::capture::SomeipHeader;
use crate::channel_file::{Address, Channel, Protection};
use nros_safety::autosar;
use nros_safety::bus::{Bus, Slot, TableRef};
use nros_safety::{Error, frame};
use std::mem::MaybeUninit;

pub trait Node {
    fn protect(&mut self, message: &mut [u8], now_us: u64) -> Result<(), Error>;

    /// Starts the counters over.
    fn reboot(&mut self);
}

/// The table holds just the groups of this channel's frame.
pub fn of<'a>(channel: &Channel, table: TableRef<'a>) -> Box<dyn Node + 'a> {
    let mut node: Box<dyn Node> = match &channel.protection {
        Protection::Profile(config) if config.someip.is_some() => Box::new(Service {
            address: channel.address,
            config: *config,
            sender: None,
            session_id: 0,
        }),
        Protection::Frame(framed) => {
            let config = framed.config();
            Box::new(Peer { config, sender: frame::Sender::new(&config) })
        }
        _ => {
            let slots = Box::leak(Box::new_uninit_slice(table.slot_count()));
            Box::new(Controller { id: channel.options.id, table, bus: None, slots })
        }
    };
    node.reboot();
    node
}

struct Controller<'a> {
    id: u32,
    table: TableRef<'a>,
    /// Borrows `slots`, which a reboot lends to its successor.
    bus: Option<Bus<'a>>,
    slots: *mut [MaybeUninit<Slot>],
}

impl Node for Controller<'_> {
    fn protect(&mut self, frame: &mut [u8], _: u64) -> Result<(), Error> {
        self.bus.as_mut().expect("a node has started").protect(self.id, frame)
    }

    fn reboot(&mut self) {
        self.bus = None;
        // SAFETY: the slots are never freed, and the only bus that borrowed them is gone.
        let slots = unsafe { &mut *self.slots };
        self.bus = Some(Bus::start(self.table, slots, 0).expect("the table has its slots"));
    }
}

/// A server or a client of SOME/IP.
struct Service {
    address: Address,
    config: autosar::Config,
    sender: Option<autosar::Sender>,
    session_id: u16,
}

impl Node for Service {
    fn protect(&mut self, message: &mut [u8], _: u64) -> Result<(), Error> {
        const VERSION: u8 = 1;
        let client_id = (self.config.method.source_id as u16).max(1);
        let (client_id, message_type) = match self.address {
            Address::Someip { is_response: true, .. } => (client_id, 0x80),
            address if address.is_method() => (client_id, 0x00),
            _ => (0, 0x02),
        };
        // A session ID of 0 says that there are no sessions.
        self.session_id = self.session_id.checked_add(1).unwrap_or(1);
        let words = [
            self.address.id(),
            message.len() as u32 - 8,
            u32::from(client_id) << 16 | u32::from(self.session_id),
            u32::from_be_bytes([VERSION, VERSION, message_type, 0]),
        ];
        message[..SomeipHeader::LEN].copy_from_slice(words.map(u32::to_be_bytes).as_flattened());
        self.sender.as_mut().expect("a node has started").protect(message)
    }

    fn reboot(&mut self) {
        self.sender =
            Some(autosar::Sender::new(&self.config).expect("the channel has been checked"));
        self.session_id = 0;
    }
}

/// A sender of frames over UDP. It stamps them with the capture's time.
struct Peer {
    config: frame::Config<'static>,
    sender: frame::Sender,
}

impl Node for Peer {
    fn protect(&mut self, frame: &mut [u8], now_us: u64) -> Result<(), Error> {
        self.sender.protect(frame, now_us as i64 * 1000)
    }

    fn reboot(&mut self) {
        self.sender = frame::Sender::new(&self.config);
    }
}
