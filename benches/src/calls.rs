//! Whole protect and validate calls through the C API, against bare CRCs of the same bytes.

use crate::messages::Messages;
use crate::native::Native;
use crate::peers::Crc;
use crate::stopwatch::{Stopwatch, figure};
use autosar_e2e::E2EProfile;
use autosar_e2e::profile4::{Profile4, Profile4Config};

const FORMATS: [(&str, Crc); 7] = [
    ("frame", Crc::Bits16),
    ("attachment", Crc::Bits32),
    ("profile 4", Crc::Bits32P4),
    ("profile 5", Crc::Bits16),
    ("profile 6", Crc::Bits16),
    ("profile 7", Crc::Bits64),
    ("profile 8", Crc::Bits32P4),
];

/// The slower of protect and validate.
fn ours(stopwatch: &mut Stopwatch, native: &Native, format: &str, messages: &mut Messages) -> f64 {
    let [protect, validate] = ["protect", "validate"]
        .map(|call| native.with_static.time(stopwatch, &format!("c {call} {format}"), messages));
    protect.max(validate)
}

pub fn against_bare_crcs(stopwatch: &mut Stopwatch, native: &Native) {
    let columns = [
        "Format",
        "ns at 64 B",
        "ns at 1,400 B",
        "one table, 64 B",
        "256 B",
        "1,400 B",
        "4 KiB",
        "crc-fast, mean",
        "worst",
        "ISA-L, 64 KiB",
        "1 MiB",
    ];
    stopwatch.table("Times as fast as a bare CRC", &columns);
    for (format, crc) in FORMATS {
        let (mut times, mut against_table, mut against_fast) = (Vec::new(), Vec::new(), Vec::new());
        for len in [24, 41, 64, 127, 256, 601, 1400, 4096] {
            let messages = &mut Messages::hot(len);
            let ours = ours(stopwatch, native, format, messages);
            against_fast.push(crc.crc_fast(stopwatch, messages) / ours);
            if [64, 1400].contains(&len) {
                times.push(ours);
            }
            if [64, 256, 1400, 4096].contains(&len) {
                against_table.push(crc.one_table(stopwatch, messages) / ours);
            }
        }
        let mean = against_fast[..7].iter().product::<f64>().powf(1.0 / 7.0);
        let worst = against_fast.iter().copied().fold(f64::MAX, f64::min);
        let against_isa_l = [64 << 10, 1 << 20].map(|len| {
            if ["profile 4", "profile 5", "profile 6"].contains(&format) {
                return "-".to_owned();
            }
            let messages = &mut Messages::hot(len);
            figure(crc.isa_l(stopwatch, messages) / ours(stopwatch, native, format, messages))
        });
        stopwatch.row(
            format,
            [times, against_table, vec![mean, worst]]
                .concat()
                .into_iter()
                .map(figure)
                .chain(against_isa_l),
        );
    }

    stopwatch.table(
        "Profile 4's protect, times as fast as the crate autosar-e2e",
        &["Bytes", "24", "64", "256", "1,400", "4,096"],
    );
    let ratios = [24, 64, 256, 1400, 4096].map(|len| {
        let messages = &mut Messages::hot(len);
        let mut peer = Profile4::new(Profile4Config {
            min_data_length: 96,
            max_data_length: 32_768,
            ..Default::default()
        })
        .unwrap();
        let theirs = stopwatch.time("autosar-e2e", |calls| {
            messages.cycle(calls, |bytes, _| peer.protect(bytes).unwrap())
        });
        figure(theirs / native.with_static.time(stopwatch, "c protect profile 4", messages))
    });
    stopwatch.row("Ratio", ratios);
}

pub fn can_frames(stopwatch: &mut Stopwatch, native: &Native) {
    let columns = [
        "Profile",
        "protect, ns",
        "validate, ns",
        "bare table CRC, ns",
        "protect / CRC",
        "validate / CRC",
    ];
    stopwatch.table("An 8-byte CAN frame", &columns);
    for profile in ["1", "2", "11", "22"] {
        let messages = &mut Messages::hot(8);
        let [protect, validate] = ["protect", "validate"].map(|call| {
            native.with_static.time(stopwatch, &format!("c {call} profile {profile}"), messages)
        });
        let bare = Crc::Bits8.one_table(stopwatch, messages);
        stopwatch
            .row(profile, [protect, validate, bare, protect / bare, validate / bare].map(figure));
    }
}

pub fn awkward_inputs(stopwatch: &mut Stopwatch, native: &Native) {
    let mut random = fastrand::Rng::with_seed(2);
    let mixed: Vec<_> = (0..3000).map(|_| random.usize(24..300)).collect();
    let mut cold = Messages::new(&vec![256; 1 << 20], 0);
    random.shuffle(&mut cold.slices);
    let inputs = [
        ("77 B, unaligned", "validate", Messages::new(&[77; 128], 13)),
        ("1,001 B, unaligned", "validate", Messages::new(&[1001; 16], 13)),
        ("64 KiB, unaligned", "validate", Messages::new(&[65_537], 13)),
        ("mixed, 24 to 299 B", "validate", Messages::new(&mixed, 0)),
        ("256 B, cold", "validate", cold),
        ("16 MiB", "validate", Messages::hot(16 << 20)),
        ("64 B, each damaged", "refuse", Messages::hot(64)),
    ];
    let columns = ["Input", "frame", "attachment", "profile 8"];
    stopwatch
        .table("Validating awkward inputs: ns, and times as fast as crc-fast's bare CRC", &columns);
    for (label, call, mut messages) in inputs {
        let cells = [FORMATS[0], FORMATS[1], FORMATS[6]].map(|(format, crc)| {
            let ours =
                native.with_static.time(stopwatch, &format!("c {call} {format}"), &mut messages);
            format!("{} ({})", figure(ours), figure(crc.crc_fast(stopwatch, &mut messages) / ours))
        });
        stopwatch.row(label, cells);
    }
}
