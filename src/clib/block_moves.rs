//! On Arm the compiler copies and clears through the run-time ABI's `__aeabi_mem*`, which firmware
//! with a C library of its own seldom has. These hand the work to ISO C's functions.

use core::ffi::{c_int, c_void};

type Move = unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> *mut c_void;
type Fill = unsafe extern "C" fn(*mut c_void, c_int, usize) -> *mut c_void;

unsafe extern "C" {
    fn memcpy(to: *mut c_void, from: *const c_void, len: usize) -> *mut c_void;
    fn memmove(to: *mut c_void, from: *const c_void, len: usize) -> *mut c_void;
    fn memset(to: *mut c_void, byte: c_int, len: usize) -> *mut c_void;
}

/// The compiler would turn a plain call of one of those back into a call of these.
fn opaque<Function: Copy>(function: &'static Function) -> Function {
    // SAFETY: a reference can be read.
    unsafe { core::ptr::read_volatile(function) }
}

/// newlib's `memcpy` makes unaligned accesses, unless it is given whole, aligned words.
unsafe fn copy(to: *mut u8, from: *const u8, len: usize) {
    let mut done = len;
    if cfg!(feature = "aligned-access") {
        done = if (to.addr() | from.addr()).is_multiple_of(4) { len & !3 } else { 0 };
        for index in done..len {
            // SAFETY: both blocks have `len` bytes. Volatile keeps the loop from becoming a call.
            unsafe { to.add(index).write_volatile(from.add(index).read()) };
        }
    }
    // SAFETY: both blocks have `len` bytes, and do not overlap.
    unsafe { opaque(&(memcpy as Move))(to.cast(), from.cast(), done) };
}

/// The ABI has each function three times: for any address, and for multiples of 4 and of 8.
macro_rules! define {
    ($($name:ident)*, $parameters:tt $body:block) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name $parameters $body
    )*};
}

define!(__aeabi_memcpy __aeabi_memcpy4 __aeabi_memcpy8, (to: *mut u8, from: *const u8, len: usize) {
    // SAFETY: the compiler asks for what `memcpy` allows.
    unsafe { copy(to, from, len) }
});

define!(__aeabi_memmove __aeabi_memmove4 __aeabi_memmove8, (to: *mut c_void, from: *const c_void, len: usize) {
    // SAFETY: the compiler asks for what `memmove` allows.
    unsafe { opaque(&(memmove as Move))(to, from, len) };
});

define!(__aeabi_memset __aeabi_memset4 __aeabi_memset8, (to: *mut c_void, len: usize, byte: c_int) {
    // SAFETY: the compiler asks for what `memset` allows.
    unsafe { opaque(&(memset as Fill))(to, byte, len) };
});

define!(__aeabi_memclr __aeabi_memclr4 __aeabi_memclr8, (to: *mut c_void, len: usize) {
    // SAFETY: the compiler asks for what `memset` allows.
    unsafe { opaque(&(memset as Fill))(to, 0, len) };
});
