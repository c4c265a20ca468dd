//! A service that sends itself an event, or calls itself, through each interface.

use crate::messages::Messages;
use crate::native::Native;
use crate::stopwatch::{Stopwatch, figure};
use nros_safety::Status;
use nros_safety::autosar::{Config, PROFILE_04, PROFILE_04M};
use nros_safety::service::{Call, Client, Datagram, Description, Service, Setup, Slot};
use std::hint::black_box;

const METHOD: u32 = 0x1234_0001;
const EVENT: u32 = 0x1234_8001;

/// The same service as in native/served.toml.
fn channels() -> [Description; 3] {
    let config = |profile, data_id| Config { data_id, offset_bits: 64, ..Config::new(profile) };
    [
        Description::request(METHOD, config(PROFILE_04M, 1)),
        Description::response(METHOD, config(PROFILE_04M, 1)),
        Description { period_ms: 10, ..Description::event(EVENT, config(PROFILE_04, 2)) },
    ]
}

fn in_rust(stopwatch: &mut Stopwatch, is_call: bool, messages: &mut Messages) -> f64 {
    let (mut slots, mut calls, mut clients) =
        ([Slot::EMPTY; 3], [Call::EMPTY; 8], [Client::EMPTY; 8]);
    let setup = Setup { run: 1, calls: &mut calls, clients: &mut clients, ..Setup::default() };
    let mut service = Service::start(&channels(), &mut slots, setup, 0).unwrap();
    let (mut there, mut back) = ([0; 1500], [0; 1500]);
    stopwatch.time("rust service", |calls| {
        messages.cycle(calls, |payload, _| {
            let (mut request, mut last) = (Datagram::new(&mut there), Datagram::new(&mut back));
            if is_call {
                service.call(METHOD, payload, 0, 0, &mut request).unwrap();
                let mut asked = service.receive(&mut request.as_bytes(), 0).unwrap();
                let payload = asked.sample.payload().unwrap();
                service.respond(&mut asked.request, 0, payload, &mut last).unwrap();
            } else {
                service.notify(EVENT, payload, &mut last).unwrap();
            }
            let report = service.receive(&mut last.as_bytes(), 0).unwrap();
            assert!(black_box(&report).sample.verdict.status == Status::Ok);
        })
    })
}

pub fn interfaces(stopwatch: &mut Stopwatch, native: &Native) {
    stopwatch.table(
        "A service: ns to send an event and receive it, or for a whole call on both sides",
        &["Payload", "Rust", "C, static", "C, shared", "C++, static"],
    );
    for (case, len) in [("event", 64), ("event", 1_024), ("call", 64), ("call", 1_024)] {
        let messages = &mut Messages::hot(len);
        let times = [
            in_rust(stopwatch, case == "call", messages),
            native.with_static.time(stopwatch, &format!("c service {case}"), messages),
            native.with_shared.time(stopwatch, &format!("c service {case}"), messages),
            native.with_static.time(stopwatch, &format!("c++ service {case}"), messages),
        ];
        stopwatch.row(&format!("{case}, {len} B"), times.map(figure));
    }
}
