//! Times the library and its peers in one run, and prints the ratios. `scripts/bench` runs it.

mod bus;
mod calls;
mod features;
mod messages;
mod native;
mod peers;
mod queue;
mod service;
mod stopwatch;
mod widths;

use native::Native;
use stopwatch::Stopwatch;

fn main() {
    let mut arguments = std::env::args().skip(1);
    let native = Native::load(&arguments.next().expect("the folder with the native modules"));
    let wanted: Vec<_> = arguments.collect();
    type Part = fn(&mut Stopwatch, &Native);
    let parts: [(&str, Part); 12] = [
        ("calls", calls::against_bare_crcs),
        ("widths", widths::each_kernel),
        ("can", calls::can_frames),
        ("bus", bus::interfaces),
        ("service", service::interfaces),
        ("inputs", calls::awkward_inputs),
        ("interfaces", features::interfaces),
        ("turns", features::turns),
        ("senders", features::senders),
        ("adapters", features::adapters),
        ("worker", features::worker),
        ("queue", queue::between_threads),
    ];
    let is_part = |name: &String| parts.iter().any(|(known, _)| known == name);
    assert!(wanted.iter().all(is_part), "the parts are {:?}", parts.map(|(name, _)| name));

    let mut stopwatch = Stopwatch::new();
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            part(&mut stopwatch, &native);
        }
    }
    eprintln!("{}", stopwatch.report);
}
