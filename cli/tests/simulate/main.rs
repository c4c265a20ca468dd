//! `nros-safety simulate`, run as a user runs it.

mod network;
#[allow(dead_code)]
#[path = "../generate/support.rs"]
mod support;

use nros_safety::wire::autosar::{Config, Framing, PROFILE_05};
use support::{BRAKE, Folder, Run, file_of};

fn simulate(file: &str, options: &str) -> Run {
    let folder = Folder::new();
    folder.write("cars.toml", file);
    let arguments = ["simulate", "cars.toml"].into_iter().chain(options.split_whitespace());
    folder.nros_safety(&arguments.collect::<Vec<_>>())
}

/// The counter of each of Brake's frames, or -1 if it is damaged.
fn counters(log: &str) -> Vec<i32> {
    let config = Config { data_id: 0x1234, max_len: 8, ..Config::new(PROFILE_05) };
    let counter = |hex: &str| {
        let frame = u64::from_str_radix(hex, 16).unwrap().to_be_bytes();
        let fields = Framing::new(&config).unwrap().read(&frame);
        if fields.fault.is_some() { -1 } else { fields.counter as i32 }
    };
    log.lines().filter_map(|line| line.split_once(" 123#")).map(|(_, hex)| counter(hex)).collect()
}

fn times(log: &str) -> Vec<f64> {
    log.lines().map(|line| line[1..18].parse().unwrap()).collect()
}

#[test]
fn frames_come_at_their_period_with_jitter_and_change() {
    let log = simulate(BRAKE, "--duration 2s --jitter 10").succeeded().stdout;
    assert_eq!(counters(&log), (0..200).collect::<Vec<_>>());
    let gaps: Vec<_> = times(&log).windows(2).map(|two| two[1] - two[0]).collect();
    assert!(gaps.iter().all(|gap| (0.0079..0.0121).contains(gap)));
    assert!(gaps.iter().any(|gap| *gap > 0.011));
    let payloads: std::collections::BTreeSet<_> =
        log.lines().map(|line| &line[line.len() - 10..]).collect();
    assert!(payloads.len() > 100);
}

#[test]
fn a_seed_decides_every_byte() {
    let log =
        |seed| simulate(BRAKE, &format!("--fault damage@5% --seed {seed}")).succeeded().stdout;
    assert_eq!(log(7), log(7));
    assert_ne!(log(7), log(8));
}

#[test]
fn each_fault_does_what_it_says() {
    for (fault, wanted) in [
        ("damage:Brake@0.05", &[-1, 6, 7, 8, 9, 10, 11][..]),
        ("loss:Brake@50ms", &[6, 7, 8, 9, 10, 11]),
        ("repeat:Brake@0.05", &[5, 5, 6, 7, 8, 9, 10, 11]),
        ("swap:Brake@0.05", &[6, 5, 7, 8, 9, 10, 11]),
        ("outage:Brake@0.05+30ms", &[8, 9, 10, 11]),
        ("loop:Brake@0.05+50ms", &[1, 2, 3, 4, 1, 10, 11]),
        ("reboot:Brake@0.05+30ms", &[0, 1, 2, 3]),
    ] {
        let run = simulate(BRAKE, &format!("-d 120ms --jitter 0 --fault {fault}")).succeeded();
        assert_eq!(counters(&run.stdout), [&[0, 1, 2, 3, 4], wanted].concat(), "{fault}");
        let listed = format!("line 6: {} of \"Brake\"", fault.split(':').next().unwrap());
        assert!(run.stderr.contains(&listed) && run.stderr.lines().count() == 1, "{run:?}");
    }
}

#[test]
fn a_rate_strikes_only_its_channel_and_is_listed() {
    let file =
        format!("{BRAKE}[[channel]]\nname = 'Lamp'\ncan_id = 5\nlength = 2\nchecksum = 'xor'\n");
    let (clean, run) = (simulate(&file, "").stdout, simulate(&file, "--fault damage:Brake@10%"));
    let damaged = counters(&run.stdout).iter().filter(|&&counter| counter < 0).count();
    assert!((60..140).contains(&damaged));
    assert_eq!(run.stderr.lines().count(), damaged);
    assert_eq!(clean.lines().zip(run.stdout.lines()).filter(|(a, b)| a != b).count(), damaged);
    assert!(times(&clean).is_sorted());
}

#[test]
fn ids_and_lengths_take_the_forms_of_candump() {
    let file = file_of([
        "profile = '5'; extended = true; direction = 'receive'",
        "profile = '5'; length = 10",
        "profile = '4'; min_len = 12; max_len = 30",
    ]);
    let log = simulate(&file, "-d 10ms --interface vcan1").succeeded().stdout;
    for (start, bytes) in [(" vcan1 00000000#", 8), (" vcan1 001##0", 12), (" vcan1 002##0", 24)] {
        let hex = log.lines().find_map(|line| Some(line.split_once(start)?.1));
        assert_eq!(hex.map(str::len), Some(2 * bytes), "{log}");
    }
}

#[test]
fn mistakes_are_explained() {
    for (options, reason) in [
        ("--fault damage:Break@1", "did you mean \"Brake\""),
        ("--fault damage", "say when"),
        ("--fault fire@1", "a fault is damage"),
        ("--fault loss@1+2", "have a length"),
        ("--fault loss@101%", "0% to 100%"),
        ("--duration inf", "a time is like"),
        ("--out cars.toml --force", "the channel file itself"),
    ] {
        let run = simulate(BRAKE, options);
        assert!(
            run.code == Some(2) && run.stderr.contains(reason) && run.stdout.is_empty(),
            "{run:?}"
        );
    }
    assert!(simulate(BRAKE, "--fault loss@11").succeeded().stderr.contains("ends before the loss"));
}

#[test]
fn a_log_is_replaced_only_by_force() {
    let folder = Folder::new();
    folder.write("cars.toml", BRAKE);
    folder.write("drive.log", "mine");
    assert_eq!(folder.nros_safety(&["simulate", "cars.toml", "-o", "drive.log"]).code, Some(2));
    assert_eq!(folder.read("drive.log"), "mine");
    folder.nros_safety(&["simulate", "cars.toml", "-o", "drive.log", "--force"]).succeeded();
    assert_eq!(folder.read("drive.log"), simulate(BRAKE, "").stdout);
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let folder = Folder::new();
    folder.write("cars.toml", BRAKE);
    let run = folder.nros_safety(&["simulate", "cars.toml", "--out", "drive.BLF"]);
    assert!(run.code == Some(2) && run.stderr.contains("only candump logs and pcapng"), "{run:?}");
}
