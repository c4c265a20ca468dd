//! Senders and receivers of any format in the caller's storage. Their tags are checked at every use.

use crate::channel::Recheck;
use crate::ffi::prelude::*;
use crate::{Arrival, Message, Outgoing, Protected, TypeCheck, attachment};
use core::ptr::NonNull;

pub(crate) struct Lent<T: ?Sized> {
    value: Option<NonNull<T>>,
    tag: u32,
    uses_time: bool,
}

pub(crate) type LentSender = Lent<dyn Protect>;
pub(crate) type LentReceiver = Lent<dyn Validate>;

impl<T: ?Sized> Lent<T> {
    /// `erase` forgets the format, and `uses_time` asks the value. NULL is kept if it `may_lack`.
    unsafe fn new<S: State>(
        storage: *mut S,
        may_lack: bool,
        erase: fn(*mut S::Value) -> *mut T,
        uses_time: fn(&S::Value) -> bool,
    ) -> Result<Self, Error> {
        if may_lack && storage.is_null() {
            return Ok(Self { value: None, tag: S::TAG, uses_time: false });
        }
        let (uses_time, value) = (uses_time(state::shared(storage)?), state::place(storage)?);
        Ok(Self { value: NonNull::new(erase(value)), tag: S::TAG, uses_time })
    }

    #[inline(always)]
    fn with<R>(&self, body: impl FnOnce(&mut T) -> R) -> Option<R> {
        // SAFETY: the header's contract keeps the storage alive, and ours during the call.
        unsafe {
            self.value
                .filter(|value| state::tag_before(value.cast()) == self.tag)
                .map(|mut value| body(value.as_mut()))
        }
    }
}

impl LentReceiver {
    /// The receiver, if it is of this format.
    #[inline(always)]
    pub fn format<S: State>(&mut self) -> Option<&mut S::Value> {
        // SAFETY: as in `with`; the tag says what the value is.
        unsafe {
            self.value
                .filter(|value| state::tag_before(value.cast()) == S::TAG)
                .map(|value| value.cast().as_mut())
        }
    }

    /// Validates with this format's code inlined, except on firmware, where one copy must do.
    #[inline(always)]
    pub fn validate_as<S: State<Value: Recheck>>(
        &mut self,
        message: Message,
        is_intact: bool,
        arrival: &Arrival,
        check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        if !cfg!(feature = "std") {
            self.validate_arrival(message, arrival, check, verdict);
        } else if let Some(receiver) = self.format::<S>() {
            receiver.recheck(message, is_intact, arrival, check, verdict);
        }
    }
}

pub(crate) unsafe fn sender<S: State<Value: Protect + 'static>>(
    storage: *mut S,
    may_lack: bool,
) -> Result<LentSender, Error> {
    Lent::new(storage, may_lack, |value| value as _, Protect::uses_time)
}

pub(crate) unsafe fn receiver<S: State<Value: Validate + 'static>>(
    storage: *mut S,
    may_lack: bool,
) -> Result<LentReceiver, Error> {
    Lent::new(storage, may_lack, |value| value as _, Validate::uses_time)
}

/// Both, of which one may be NULL.
pub(crate) unsafe fn both<S, R>(
    from: *mut S,
    to: *mut R,
) -> Result<(LentSender, LentReceiver), Error>
where
    S: State<Value: Protect + 'static>,
    R: State<Value: Validate + 'static>,
{
    Ok((sender(from, !to.is_null())?, receiver(to, true)?))
}

impl Protect for LentSender {
    fn has_attachment(&self) -> bool {
        self.with(|sender| sender.has_attachment()) == Some(true)
    }

    fn uses_time(&self) -> bool {
        self.uses_time
    }

    #[inline(always)]
    fn protect_outgoing<'a>(
        &mut self,
        outgoing: Outgoing<'a>,
        attachment: &'a mut [u8; attachment::LEN],
        now_ns: i64,
    ) -> Result<Protected<'a>, Error> {
        self.with(|sender| sender.protect_outgoing(outgoing, attachment, now_ns))
            .ok_or(Error::NotInitialized)?
    }
}

/// If the receiver has been overwritten, verdicts stay `not_checked`.
impl Validate for LentReceiver {
    fn uses_time(&self) -> bool {
        self.uses_time
    }

    fn checks_age(&self) -> bool {
        self.with(|receiver| receiver.checks_age()) == Some(true)
    }

    #[inline(always)]
    fn validate_arrival(
        &mut self,
        message: Message,
        arrival: &Arrival,
        check: TypeCheck,
        verdict: &mut Verdict,
    ) {
        self.with(|receiver| receiver.validate_arrival(message, arrival, check, verdict));
    }

    fn note_no_new_data(&mut self, verdict: &mut Verdict) {
        self.with(|receiver| receiver.note_no_new_data(verdict));
    }

    fn note_too_large(&mut self, len: usize, verdict: &mut Verdict) {
        self.with(|receiver| receiver.note_too_large(len, verdict));
    }

    fn reset(&mut self) {
        self.with(|receiver| receiver.reset());
    }
}
