//! Senders and receivers of any format in the caller's storage. Their tags are checked at every use.

use crate::{Protected, attachment, channel::Recheck, ffi::prelude::*};

pub(crate) struct Lent<T: ?Sized> {
    value: Option<NonNull<T>>,
    tag: u32,
    uses_time: bool,
}

/// The storage of a receiver.
pub(crate) trait Format: State<Value: Recheck + 'static> {}
impl<S: State<Value: Recheck + 'static>> Format for S {}

pub(crate) type LentSender = Lent<dyn Protect>;
pub(crate) type LentReceiver = Lent<dyn Validate>;

impl<T: ?Sized> Lent<T> {
    const NONE: Self = Self { value: None, tag: 0, uses_time: false };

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
    #[inline(always)]
    pub fn format<S: State>(&mut self) -> Option<&mut S::Value> {
        let value = self.value?.cast();
        // SAFETY: as in `with`; the tag says what the value is.
        unsafe { (state::tag_before(value) == S::TAG).then(|| value.cast().as_mut()) }
    }
}

pub(crate) unsafe fn sender<S: State<Value: Protect + 'static>>(
    storage: *mut S,
) -> Result<LentSender> {
    let value = state::initialized(storage)?;
    Ok(Lent { value: NonNull::new(value as _), tag: S::TAG, uses_time: (*value).uses_time() })
}

pub(crate) unsafe fn receiver<S: State<Value: Validate + 'static>>(
    storage: *mut S,
) -> Result<LentReceiver> {
    let value = state::initialized(storage)?;
    Ok(Lent { value: NonNull::new(value as _), tag: S::TAG, uses_time: (*value).uses_time() })
}

/// Both, of which one may be NULL.
pub(crate) unsafe fn both(
    from: *mut impl State<Value: Protect + 'static>,
    to: *mut impl State<Value: Validate + 'static>,
) -> Result<(LentSender, LentReceiver)> {
    let sender = if from.is_null() && !to.is_null() { Lent::NONE } else { sender(from)? };
    Ok((sender, if to.is_null() { Lent::NONE } else { receiver(to)? }))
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
    ) -> Result<Protected<'a>> {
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
