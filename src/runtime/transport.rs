//! The two directions of a transport.

use crate::Message;

/// Sends messages. Any closure from a [`Message`] to a `Result` is one.
pub trait Writer {
    /// What can go wrong.
    type Error;

    /// Sends one message, whole or not at all.
    fn write(&mut self, message: Message) -> Result<(), Self::Error>;

    /// Called once, when the publisher is closed.
    fn close(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

impl<E, F: FnMut(Message) -> Result<(), E>> Writer for F {
    type Error = E;

    fn write(&mut self, message: Message) -> Result<(), E> {
        self(message)
    }
}

/// Receives messages. A transport that calls back needs none: give the subscriber `()`, and each
/// message to [`deliver`](super::Subscriber::deliver).
pub trait Reader {
    /// What can go wrong.
    type Error;

    /// Lends the next message until the next call, or gives `None` if there is none now.
    fn read(&mut self) -> Result<Option<Message<'_>>, Self::Error>;
}
