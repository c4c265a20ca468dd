//! However a network has cut and packed SOME/IP messages, each is checked once and whole.

use crate::network::{ACK, CLIENT, EVENT, Head, SERVER, SPEED, SYN};
use crate::network::{datagram, ethernet, ip, served, speed, tcp, timed, udp};
use crate::packets::{pcap, pcapng};
use crate::{assert_has, check, refusal};
use fastrand::Rng;
use serde_json::{Value, json};

/// How many messages came, and how many were lost and unreadable. None may be damaged.
#[track_caller]
fn counts(capture: Vec<u8>) -> Value {
    let report = check(&format!("{SPEED}max_delta_counter = 9"), capture);
    assert_eq!(report["faults"], 0, "{report}");
    json!([report["channels"][0]["frames"], report["channels"][0]["lost"], report["unreadable"]])
}

#[test]
fn every_link_type() {
    let vlan = [0x81, 0, 0, 5];
    let headers: [(u32, Vec<u8>); 8] = [
        (1, [&[0; 12][..], &vlan, &[8, 0]].concat()),
        (1, [&[0; 12][..], &[0x88, 0xa8, 0, 7], &vlan, &[8, 0]].concat()),
        (113, [&[0; 14][..], &[8, 0]].concat()),
        (276, [&[8, 0][..], &[0; 18]].concat()),
        (0, vec![2, 0, 0, 0]),
        (108, vec![0, 0, 0, 2]),
        (101, vec![]),
        (228, vec![]),
    ];
    for (link_type, header) in headers {
        // Padding or a frame check sequence follows each packet.
        let packet = |n| [&header[..], &udp(SERVER, CLIENT, &speed(n, 20))[14..], &[7; 4]].concat();
        let packets = timed(1_000, (0..5).map(packet));
        assert_eq!(counts(pcap(link_type, &packets)), json!([5, 0, 0]), "{link_type}");
        assert_eq!(counts(pcapng(link_type, &packets)), json!([5, 0, 0]), "{link_type}");
    }
    assert_has(refusal(SPEED, pcap(105, &timed(1, [vec![0; 40]]))), "1 packet of link type 105");
}

#[test]
fn several_messages_in_a_datagram() {
    let other = Head { id: 0x9999_8001, ..EVENT }.with(&[]);
    let datagrams =
        (0..4).map(|n| [speed(2 * n, 12), other.clone(), speed(2 * n + 1, 99)].concat());
    assert_eq!(counts(served(datagrams)), json!([8, 0, 0]));
}

#[test]
fn a_packet_that_the_snapshot_length_has_cut_is_no_damaged_message() {
    let mut capture = served((0..3).map(|counter| speed(counter, 20)));
    let last_record = capture.len() - 78 - 16;
    capture[last_record + 8] -= 10;
    capture.truncate(capture.len() - 10);
    assert_has(&check(SPEED, &capture)["first_unreadable"], "snapshot length has cut");
    assert_eq!(counts(capture), json!([2, 0, 1]));
}

fn segments(counter: u32) -> Vec<Vec<u8>> {
    let message = speed(counter, 4_000);
    let segment = |(place, bytes): (usize, &[u8])| {
        let word = ((place * 1_392) as u32 | u32::from(place < 2)).to_be_bytes();
        let head = Head { session: counter as u16, kind: 0x22, ..EVENT };
        udp(SERVER, CLIENT, &head.with(&[&word[..], bytes].concat()))
    };
    message[16..].chunks(1_392).enumerate().map(segment).collect()
}

fn fragments(counter: u32) -> Vec<Vec<u8>> {
    let fragment = |(place, bytes): (usize, &[u8])| {
        ip(
            SERVER,
            CLIENT,
            17,
            [counter as u16, (place as u16 * 185) | u16::from(place < 2) << 13],
            bytes,
        )
    };
    datagram(SERVER, CLIENT, &speed(counter, 4_000))
        .chunks(1_480)
        .enumerate()
        .map(fragment)
        .collect()
}

#[test]
fn tp_segments_and_ip_fragments_in_any_order() {
    for (cut, loss) in
        [(segments as fn(_) -> _, "a TP segment is missing"), (fragments, "a fragment is missing")]
    {
        let mut random = Rng::with_seed(3);
        let mut messages: Vec<Vec<_>> = (1..21).map(cut).collect();
        messages.iter_mut().for_each(|pieces| random.shuffle(pieces));
        let copy = messages[3][0].clone();
        messages[3].insert(1, copy);
        assert_eq!(counts(ethernet(messages.concat())), json!([20, 0, 0]));

        messages[9].remove(1);
        assert_eq!(counts(ethernet(messages.concat())), json!([19, 1, 1]));
        assert_has(&check(SPEED, ethernet(messages.concat()))["first_unreadable"], loss);
    }
}

/// A stream of 40 messages, cut at random. Its sequence numbers wrap.
fn stream(random: &mut Rng) -> Vec<(u32, Vec<u8>)> {
    let bytes: Vec<_> = (0..40).flat_map(|counter| speed(counter, 184)).collect();
    let (mut segments, mut at) = (Vec::new(), 0);
    while at < bytes.len() {
        let end = bytes.len().min(at + random.usize(1..190));
        segments.push((FIRST.wrapping_add(at as u32), bytes[at..end].to_vec()));
        at = end;
    }
    segments
}

const FIRST: u32 = u32::MAX - 3_000;

fn sent((number, bytes): &(u32, Vec<u8>)) -> Vec<u8> {
    tcp(SERVER, CLIENT, ACK, [*number, 1], bytes)
}

#[test]
fn tcp_with_retransmissions_and_overtaking() {
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let mut segments = stream(&mut random);
        for _ in 0..10 {
            let place = random.usize(..segments.len() - 1);
            let (number, mut again) = segments[place].clone();
            // A retransmission may hold more than the first segment did.
            if segments[place + 1].0 == number.wrapping_add(again.len() as u32) {
                again.extend(&segments[place + 1].1);
            }
            segments.insert(random.usize(place..segments.len()), (number, again));
        }
        segments.chunks_mut(4).for_each(|near| random.shuffle(near));
        let start = tcp(SERVER, CLIENT, SYN | ACK, [FIRST - 1, 1], &[]);
        let packets = [start].into_iter().chain(segments.iter().map(sent));
        assert_eq!(counts(ethernet(packets)), json!([40, 0, 0]), "seed {seed}");
    }
}

#[test]
fn tcp_from_mid_stream() {
    for seed in 0..20 {
        let segments = &stream(&mut Rng::with_seed(seed))[1 + seed as usize..];
        let whole = 40 - segments[0].0.wrapping_sub(FIRST).div_ceil(200);
        assert_eq!(
            counts(ethernet(segments.iter().map(sent))),
            json!([whole, 0, 0]),
            "seed {seed}"
        );
    }
}

#[test]
fn tcp_bytes_that_the_capture_lacks() {
    let mut segments = stream(&mut Rng::with_seed(1));
    let (number, lacking) = segments.remove(30);
    let start = number.wrapping_sub(FIRST) as usize;
    let lost = (start + lacking.len() - 1) / 200 - start / 200 + 1;
    let packets: Vec<_> = segments.iter().map(sent).collect();
    assert_eq!(counts(ethernet(packets.clone())), json!([40 - lost, lost, 1]));

    // Once the other side has acknowledged them, nothing waits for them.
    let acknowledgement = |(number, bytes): &(u32, Vec<u8>)| {
        tcp(CLIENT, SERVER, ACK, [1, number.wrapping_add(bytes.len() as u32)], &[])
    };
    let both_ways = segments.iter().flat_map(|segment| [sent(segment), acknowledgement(segment)]);
    let report =
        check(&format!("{SPEED}timeout_ms = 40\nmax_delta_counter = 9"), ethernet(both_ways));
    assert_eq!([&report["faults"], &report["frames"]], [0, 40 - lost]);
    assert_has(&report["first_unreadable"], "the capture lacks TCP bytes");
}

#[test]
fn tcp_of_other_protocols_and_a_new_connection() {
    let page = tcp((9, 80), CLIENT, ACK, [5, 1], &b"HTTP/1.1 200 OK\r\n".repeat(20));
    let connection = |first: u32, counter| {
        [tcp(SERVER, CLIENT, SYN, [first, 0], &[]), sent(&(first + 1, speed(counter, 20)))]
    };
    let packets = connection(9_000, 0).into_iter().chain([page]).chain(connection(50, 1));
    assert_eq!(counts(ethernet(packets)), json!([2, 0, 0]));
}

/// 100 segments of one message each, which `change` may alter or leave out.
fn one_by_one(change: impl Fn(u32, &mut Vec<u8>) -> bool) -> Vec<u8> {
    let packet = |counter: u32| {
        let mut message = speed(counter, 84);
        let is_kept = change(counter, &mut message);
        let packet = sent(&(FIRST.wrapping_add(100 * counter), message));
        is_kept.then_some((1_000_000 + 20_000 * u64::from(counter), packet))
    };
    pcap(1, &(0..100).filter_map(packet).collect::<Vec<_>>())
}

#[test]
fn a_damaged_length_over_tcp_costs_one_message_and_is_reported() {
    for (damaged, byte, bit) in [(30, 5, 1), (30, 6, 1), (30, 7, 0x80), (99, 6, 1)] {
        let capture = one_by_one(|counter, message| {
            message[byte] ^= if counter == damaged { bit } else { 0 };
            true
        });
        assert_eq!(counts(capture), json!([99, u8::from(damaged < 99), 1]), "{damaged} {byte}");
    }
}

#[test]
fn messages_behind_a_segment_that_the_capture_lacks_keep_their_times() {
    let file = format!("{SPEED}period_ms = 20\nmax_delta_counter = 2");
    let report = check(&file, one_by_one(|counter, _| counter != 30));
    assert_eq!(json!([report["faults"], report["first_changes"][0]["time"]]), json!([0, 0.62]));
}
