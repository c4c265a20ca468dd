//! A flag that is taken in one step, so that no interrupt or task switch can come between.

use core::sync::atomic::{AtomicU32, Ordering};

#[derive(Debug)]
pub(super) struct RawLock(AtomicU32);

impl RawLock {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// One core has nothing to gain from a bias.
    pub const fn biased() -> Self {
        Self::new()
    }

    #[cfg(target_has_atomic = "32")]
    #[inline(always)]
    pub fn try_lock(&self) -> bool {
        self.0.swap(1, Ordering::Acquire) == 0
    }

    /// A core without a swap masks its interrupts for the load and the store.
    #[cfg(not(target_has_atomic = "32"))]
    pub fn try_lock(&self) -> bool {
        let taken: u32;
        // SAFETY: the address is that of our own word, and the mask is put back as it was.
        unsafe {
            #[cfg(target_arch = "arm")]
            core::arch::asm!(
                "mrs {mask}, PRIMASK", "cpsid i",
                "ldr {taken}, [{word}]", "str {one}, [{word}]",
                "msr PRIMASK, {mask}",
                mask = out(reg) _, taken = out(reg) taken, word = in(reg) self.0.as_ptr(),
                one = in(reg) 1, options(nostack),
            );
            #[cfg(target_arch = "riscv32")]
            core::arch::asm!(
                "csrrci {mask}, mstatus, 8",
                "lw {taken}, 0({word})", "sw {one}, 0({word})",
                "andi {mask}, {mask}, 8", "csrs mstatus, {mask}",
                mask = out(reg) _, taken = out(reg) taken, word = in(reg) self.0.as_ptr(),
                one = in(reg) 1, options(nostack),
            );
        }
        taken == 0
    }

    /// Firmware cannot tell its callers apart, so each counts as the holder.
    pub fn is_ours(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Whoever holds the lock has been preempted by the caller, so waiting would be in vain.
    #[inline(always)]
    pub fn wait(&self, _: Option<core::time::Duration>) -> bool {
        false
    }

    #[inline(always)]
    pub fn unlock(&self) {
        self.0.store(0, Ordering::Release);
    }
}
