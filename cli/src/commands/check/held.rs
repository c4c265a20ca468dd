//! A copy of a frame or a message, which the reader has only lent.

use crate::capture::{Frame, Item, Message, SomeipHeader};

pub struct Held {
    numbers: Numbers,
    bus: String,
    bytes: Vec<u8>,
}

enum Numbers {
    Can(Frame<'static>),
    Network(Message<'static>, Option<SomeipHeader>),
}

impl Held {
    #[cold]
    pub fn of(item: Item) -> Self {
        let of_message = |message: &Message, header| Self {
            numbers: Numbers::Network(Message { bus: "", bytes: &[], ..*message }, header),
            bus: message.bus.into(),
            bytes: message.bytes.into(),
        };
        match item {
            Item::Can(frame) => Self {
                numbers: Numbers::Can(Frame { bus: "", bytes: &[], ..*frame }),
                bus: frame.bus.into(),
                bytes: frame.bytes.into(),
            },
            Item::Someip(message, header) => of_message(message, Some(header)),
            Item::Datagram(message) => of_message(message, None),
        }
    }

    pub fn lend(&self, to: impl FnOnce(Item)) {
        let (bus, bytes) = (self.bus.as_str(), self.bytes.as_slice());
        match self.numbers {
            Numbers::Can(frame) => to(Item::Can(&Frame { bus, bytes, ..frame })),
            Numbers::Network(message, header) => {
                let message = &Message { bus, bytes, ..message };
                to(header.map_or(Item::Datagram(message), |header| Item::Someip(message, header)));
            }
        }
    }
}
