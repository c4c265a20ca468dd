//! Input past a stated limit is refused, and no damage to a file makes the command panic.

use crate::bus::{self, blf_container, blf_file, brake, candump};
use crate::network::{CLIENT, SERVER, SPEED, ethernet, ip, served, speed, timed, udp};
use crate::packets::{interface, pcap, pcapng};
use crate::support::BRAKE;
use crate::{assert_has, check, refusal, run};

#[test]
fn a_line_holds_at_most_64_kib() {
    let log = |len| candump(&brake(5)) + &"x".repeat(len) + "\n";
    assert_eq!(check(BRAKE, log(64 << 10))["unreadable"], 1);
    assert_has(
        refusal(BRAKE, log((64 << 10) + 1)),
        "capture:6: error: a line may hold at most 64 KiB",
    );
}

#[test]
fn a_record_holds_at_most_16_mib_also_unpacked() {
    let too_long = (17_u32 << 20).to_le_bytes();
    let captures = [
        blf_file(&blf_container(&[0; 1_000], 17 << 20)),
        [&pcap(1, &[])[..], &[0; 8], &too_long, &too_long].concat(),
        [&pcapng(1, &[])[..], &[6, 0, 0, 0], &too_long, &[0; 32]].concat(),
    ];
    for capture in captures {
        assert_has(refusal(BRAKE, capture), "may hold at most 16 MiB");
    }
    let understated = blf_file(&blf_container(&[0; 100_000], 100));
    assert_has(refusal(BRAKE, understated), "a container that cannot be unpacked");
}

#[test]
fn containers_do_not_nest() {
    let [.., (_, blf)] = bus::binaries(&brake(5));
    let nested = blf_file(&blf_container(&blf[144..], blf.len() as u32 - 144));
    assert_has(refusal(BRAKE, nested), "a container inside a container");
}

#[test]
fn buses_interfaces_and_senders_are_limited() {
    let frame = &brake(1)[0];
    let log = |buses| (0..buses).map(|bus| frame.candump(&format!("can{bus}"))).collect::<String>();
    assert_eq!(check(BRAKE, log(256))["channels"][0]["frames"], 256);
    assert_has(refusal(BRAKE, log(257)), "at most 256 buses");

    let interfaces = [pcapng(1, &[]), interface(1).repeat(4_096)].concat();
    assert_has(refusal(BRAKE, interfaces), "at most 4096 interfaces");

    let senders = |count| ethernet((0..count).map(|port| udp((1, port), CLIENT, &speed(0, 12))));
    assert_eq!(check(SPEED, senders(4_096))["channels"][0]["frames"], 4_096);
    assert_has(refusal(SPEED, senders(4_097)), "at most 4096 senders");
}

#[test]
fn every_packet_that_stays_incomplete_is_reported_however_many_wait() {
    let fragments = (0..10_000).map(|number| ip(SERVER, CLIENT, 17, [number, 0x2000], &[0; 8]));
    let packets = fragments.chain([udp(SERVER, CLIENT, &speed(0, 12))]);
    assert_eq!(check(SPEED, pcap(1, &timed(1, packets)))["unreadable"], 10_000);
}

#[test]
fn no_mutation_of_a_capture_makes_the_command_panic() {
    let mut random = fastrand::Rng::with_seed(15);
    let texts = bus::texts(&brake(8)).map(|(_, text)| text.into_bytes());
    let binaries = bus::binaries(&brake(8)).map(|(_, bytes)| bytes);
    let network = served((0..8).map(|counter| speed(counter, 20)));
    let file = format!("{BRAKE}{}period_ms = 1", SPEED.replace("version = 1", ""));
    for original in texts.iter().chain(&binaries).chain([&network; 4]) {
        for _ in 0..15 {
            let mut capture = original.clone();
            for _ in 0..random.usize(1..20) {
                let place = random.usize(..capture.len());
                capture[place] =
                    random.choice([0, 0xff, b'9', b'-', random.clone().u8(..)]).unwrap();
            }
            let (run, _) = run(&file, &capture, &["--html", "page.html"]);
            assert!(matches!(run.code, Some(0..=2)), "{run:?}\n{capture:?}");
        }
    }
}
