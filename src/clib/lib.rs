//! The C libraries. They are a crate of their own because a manifest that lists `staticlib`
//! breaks every `no_std` crate that depends on it.
#![cfg_attr(not(feature = "std"), no_std)]

extern crate library;

#[cfg(all(feature = "sealed", target_arch = "arm", target_os = "none"))]
mod block_moves;
#[cfg(all(feature = "sealed", target_env = "musl", not(target_arch = "arm")))]
mod no_unwinder;

/// Nothing defines the function that this calls, so firmware links only if no panic is reachable.
#[cfg(not(feature = "std"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn nros_safety_panic_is_reachable() -> !;
    }
    nros_safety_panic_is_reachable()
}
