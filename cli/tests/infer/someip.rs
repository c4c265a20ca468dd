//! SOME/IP messages, from `simulate` and from packets that are put together here.

use crate::support::Folder;
use crate::{Keys, channels, infer};
use etherparse::PacketBuilder;
use fastrand::Rng;
use nros_safety::wire::autosar::{
    Config, Framing, MessageResult, Method, PROFILE_04, PROFILE_04M, PROFILE_05, Profile,
    SomeipCoverage,
};

const EVENT: u16 = 0x8001;
const SERVER: u8 = 1;

fn simulated(folder: &Folder, tables: &[String], options: &[&str]) -> (Vec<Keys>, Vec<u8>) {
    let table = |(n, keys): (usize, &String)| {
        format!(
            "[[channel]]\nname = 'C{n}'\nservice_id = 7\nperiod_ms = 20\n{}\n",
            keys.replace("; ", "\n")
        )
    };
    let file = format!("version = 1\n{}", tables.iter().enumerate().map(table).collect::<String>());
    folder.write("known.toml", &file);
    folder
        .nros_safety(&[&["simulate", "known.toml", "-fo", "known.pcapng"], options].concat())
        .succeeded();
    (channels(&file), std::fs::read(folder.path("known.pcapng")).unwrap())
}

fn assert_given_back(known: &[Keys], found: &[Keys]) {
    assert_eq!(found.len(), known.len(), "{found:?}");
    for (known, found) in known.iter().zip(found) {
        for (key, value) in known.0.iter().filter(|(key, _)| *key != "name") {
            assert_eq!(found.text(key), value, "{key} of {found:?}");
        }
    }
}

#[test]
fn events_give_their_keys_back() {
    let events = [
        "profile = '1'; data_id = 0x21; length = 16",
        "profile = '1'; data_id = 0x1234; data_id_mode = 'alt'; length = 8; someip_coverage = 'from_payload'",
        "profile = '11'; data_id = 0x21; length = 32; offset_bits = 96",
        "profile = '2'; length = 200; data_id_list = [1,2,3,4,5,6,7,8,9,9,9,12,13,14,15,0]",
        "profile = '4'; data_id = 0x12345678; min_len = 24; max_len = 30",
        "profile = '4'; data_id = 1; length = 40; offset_bits = 32; someip_coverage = 'from_payload'",
        "profile = '5'; data_id = 0x2D; length = 16",
        "profile = '5'; data_id = 0xF9A0; length = 1500; offset_bits = 8000",
        "profile = '6'; data_id = 0x4321; min_len = 16; max_len = 20",
        "profile = '7'; data_id = 0x12345678; length = 64; offset_bits = 128",
        "profile = '8'; data_id = 0x12345678; length = 24; someip_coverage = 'from_payload'",
        "profile = '44'; data_id = 9; length = 5000",
    ];
    let tables: Vec<_> =
        (EVENT..).zip(events).map(|(id, keys)| format!("method_id = {id}; {keys}")).collect();
    let folder = Folder::new();
    let (known, faulty) =
        simulated(&folder, &tables, &["-d", "3", "--fault", "damage@2%", "--fault", "loss@10%"]);
    assert_given_back(&known, &channels(&infer(&folder, faulty)));
    simulated(&folder, &tables, &["-d", "3", "--seed", "2"]);
    folder.nros_safety(&["check", "cars.toml", "known.pcapng"]).succeeded();
    folder.nros_safety(&["generate", "cars.toml", "--out", "out"]).succeeded();
}

#[test]
fn methods_give_their_keys_back() {
    let profiles =
        ["'4m'; source_id = 5", "'7m'; source_id = 0x123456", "'8m'; source_id = 1", "'4'", "'6'"];
    let both = |(id, profile)| {
        ["request", "response"].map(|way| {
            format!("method_id = {id}; message_type = '{way}'; data_id = {id}; length = 48; profile = {profile}")
        })
    };
    let folder = Folder::new();
    let (known, capture) =
        simulated(&folder, &(1..).zip(profiles).flat_map(both).collect::<Vec<_>>(), &["-d", "1"]);
    assert_given_back(&known, &channels(&infer(&folder, capture)));
    folder.nros_safety(&["check", "cars.toml", "bus.log"]).succeeded();
    folder.nros_safety(&["generate", "cars.toml", "--out", "out"]).succeeded();
}

/// A classic pcap of raw IP packets.
struct Capture {
    packets: Vec<(u32, Vec<u8>)>,
    rng: Rng,
}

/// The last bytes of two addresses, the method, and SOME/IP's message type and return code.
type Route = ([u8; 2], u16, [u8; 2]);

impl Capture {
    fn new() -> Self {
        Self { packets: Vec::new(), rng: Rng::with_seed(1) }
    }

    /// Its payload is noise, unless there is an error.
    fn send(
        &mut self,
        time_ms: u32,
        (hosts, method, kind): Route,
        protect: impl FnOnce(&mut [u8]),
    ) {
        let (len, client) = (if kind[0] == 0x81 { 0 } else { 24 }, hosts[0].max(hosts[1]));
        let [high, low] = method.to_be_bytes();
        let mut message =
            vec![0, 7, high, low, 0, 0, 0, 8 + len, 0, client, 0, 0, 1, 1, kind[0], kind[1]];
        message.extend((0..len).map(|_| self.rng.u8(..)));
        protect(&mut message);
        let [from, to] = hosts.map(|host| [192, 0, 2, host]);
        let mut packet = Vec::new();
        PacketBuilder::ipv4(from, to, 64).udp(30501, 30501).write(&mut packet, &message).unwrap();
        self.packets.push((time_ms, packet));
    }

    fn finish(mut self) -> Vec<u8> {
        self.packets.sort_by_key(|&(time_ms, _)| time_ms);
        let mut file = [0xa1b2_c3d4, 0x0004_0002, 0, 0, 65535, 101].map(u32::to_le_bytes).concat();
        for (time_ms, packet) in self.packets {
            let len = packet.len() as u32;
            file.extend(
                [time_ms / 1000, time_ms % 1000 * 1000, len, len].map(u32::to_le_bytes).concat(),
            );
            file.extend(packet);
        }
        file
    }
}

fn with(
    profile: &'static Profile,
    data_id: u32,
    method: Method,
    counter: u32,
) -> impl FnOnce(&mut [u8]) {
    let someip = Some(SomeipCoverage::FromRequestId);
    let config =
        Config { data_id, method, someip, offset_bits: 64, max_len: 32, ..Config::new(profile) };
    move |message| Framing::new(&config).unwrap().write(message, counter).unwrap()
}

#[test]
fn several_clients_call_at_random_times() {
    let mut capture = Capture::new();
    for client in 2..5 {
        let (mut time_ms, source) = (0, u32::from(client) * 0x11);
        for n in 0..source / 4 {
            time_ms += 2 + (capture.rng.f64().ln() * -300.0) as u32;
            let (ask, answer) =
                (Method::request(source), Method::response(source, MessageResult::Ok));
            capture.send(time_ms, ([client, SERVER], 1, [0, 0]), with(PROFILE_04M, 9, ask, n));
            // Every fourth call fails, which the method word repeats.
            let code = u8::from(n % 4 == 3) * 0x20;
            capture.send(
                time_ms + 1,
                ([SERVER, client], 1, [0x80, code]),
                with(PROFILE_04M, 9, answer, n),
            );
        }
    }
    let folder = Folder::new();
    let found = channels(&infer(&folder, capture.finish()));
    let keys = ["message_type", "profile", "data_id", "source_id", "period_ms"];
    let read: Vec<_> = found.iter().map(|found| keys.map(|key| found.text(key))).collect();
    assert_eq!(read, [["request", "4m", "9", "68", ""], ["response", "4m", "9", "68", ""]]);
    assert!(found[0].text("unconfirmed").contains("3 clients, among them 0x44, 0x33 and 0x22"));
    folder.nros_safety(&["check", "cars.toml", "bus.log"]).succeeded();
    folder.nros_safety(&["generate", "cars.toml", "--out", "out"]).succeeded();
}

#[test]
fn what_a_capture_leaves_open_is_said() {
    let (mut capture, plain) = (Capture::new(), Method::request(0));
    capture.send(0, ([2, SERVER], 1, [1, 0]), with(PROFILE_04M, 9, Method::request(6), 0));
    capture.send(0, ([SERVER, 2], 2, [0x81, 3]), |_| {});
    for n in 0..30 {
        let event = |server, number| ([server, 2], EVENT + number, [2, 0]);
        capture.send(n * 10, ([SERVER, 2], 2, [0x80, 0]), with(PROFILE_04, 8, plain, n));
        capture.send(n * 10, event(SERVER, 0), with(PROFILE_05, 1, plain, n));
        capture.send(n * 10, event(9, 0), with(PROFILE_05, 2, plain, n));
        capture.send(n * 10, event(SERVER, 1), |message| {
            with(PROFILE_05, 1, plain, n)(message);
            message.swap(16, 17);
        });
        // The fields of profile 4, without its CRC.
        capture.send(n * 10, event(SERVER, 2), |message| {
            message[16..24].copy_from_slice(&[0, 32, 0, n as u8, 0, 0, 0, 1]);
        });
    }
    let file = infer(&Folder::new(), capture.finish());
    let [request, response, event, swapped] = &channels(&file)[..] else { panic!("{file}") };
    assert_eq!([request, response, event].map(|keys| keys.text("profile")), ["4", "4", "5"]);
    for (keys, doubt) in [
        (request, "Profile 4m with source_id 0x6 fits too"),
        (request, "One message cannot show"),
        (response, "1 error without a payload"),
        (event, "from_payload fits too"),
        (event, "another instance"),
    ] {
        assert!(keys.text("unconfirmed").contains(doubt), "{keys:?}");
    }
    assert_eq!(["profile", "data_id"].map(|key| swapped.text(key)), ["vsomeip_5", "1"]);
    assert!(file.contains("0x8003: no protection found"), "{file}");
}
