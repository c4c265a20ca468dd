//! The C and C++ cases: `native/`, built by CMake against each of the real libraries.

use crate::messages::{Messages, Slice};
use crate::stopwatch::Stopwatch;
use libloading::Library;
use std::ffi::{CString, c_char};

pub struct Module(Library);

pub struct Native {
    pub with_static: Module,
    pub with_shared: Module,
}

impl Native {
    pub fn load(folder: &str) -> Self {
        // SAFETY: the modules are our own, and their initializers only register cases.
        let load =
            |kind| Module(unsafe { Library::new(format!("{folder}/libbench_{kind}.so")) }.unwrap());
        Self { with_static: load("static"), with_shared: load("shared") }
    }
}

impl Module {
    /// Nanoseconds a call, or `None` if the module was built without the case.
    pub fn try_time(
        &self,
        stopwatch: &mut Stopwatch,
        case: &str,
        messages: &mut Messages,
    ) -> Option<f64> {
        type Open = unsafe extern "C" fn(*const c_char, *const Slice, usize) -> bool;
        let name = CString::new(case).unwrap();
        // SAFETY: the types are those of `native/cases.cpp`, and the messages outlive the case.
        unsafe {
            let run = self.0.get::<extern "C" fn(u64)>(b"bench_run").unwrap();
            let opened = self.0.get::<Open>(b"bench_open").unwrap()(
                name.as_ptr(),
                messages.slices.as_ptr(),
                messages.slices.len(),
            );
            let time = opened.then(|| stopwatch.time(case, |calls| run(calls)));
            self.0.get::<extern "C" fn()>(b"bench_close").unwrap()();
            time
        }
    }

    pub fn time(&self, stopwatch: &mut Stopwatch, case: &str, messages: &mut Messages) -> f64 {
        self.try_time(stopwatch, case, messages).unwrap_or_else(|| panic!("no case {case}"))
    }
}
