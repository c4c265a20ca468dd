//! A made-up CAN bus, and the forms in which loggers would save it.

use crate::packets::{pcap, pcapng};
use nros_safety::autosar::{Config, PROFILE_05, Sender};

#[derive(Clone)]
pub struct Frame {
    pub us: u64,
    pub id: u32,
    pub bytes: Vec<u8>,
}

pub const BRAKE_CONFIG: Config = Config { data_id: 0x1234, max_len: 8, ..Config::new(PROFILE_05) };

/// `count` frames of `len` bytes, 10 ms apart, from a sender that has been running for a while.
pub fn sent(config: &Config, id: u32, len: usize, count: u64) -> Vec<Frame> {
    let (mut sender, mut random) = (Sender::new(config).unwrap(), fastrand::Rng::with_seed(1));
    sender.set_counter(7).unwrap();
    let frame = |cycle| {
        let mut bytes: Vec<_> = (0..len).map(|_| random.u8(..)).collect();
        sender.protect(&mut bytes).unwrap();
        Frame { us: 1_000_000 + 10_000 * cycle, id, bytes }
    };
    (0..count).map(frame).collect()
}

/// What `support::BRAKE` describes.
pub fn brake(count: u64) -> Vec<Frame> {
    sent(&BRAKE_CONFIG, 0x123, 8, count)
}

impl Frame {
    fn hex(&self, separator: &str) -> String {
        self.bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(separator)
    }

    fn seconds(&self) -> String {
        format!("{}.{:06}", self.us / 1_000_000, self.us % 1_000_000)
    }

    fn is_extended(&self) -> bool {
        self.id > 0x7ff
    }

    fn digits(&self, standard: usize) -> String {
        format!("{:01$X}", self.id, if self.is_extended() { 8 } else { standard })
    }

    fn flagged_id(&self) -> u32 {
        self.id | u32::from(self.is_extended()) << 31
    }

    fn dlc(&self) -> usize {
        let longer = [12, 16, 20, 24, 32, 48, 64].iter().position(|&len| len == self.bytes.len());
        longer.map_or(self.bytes.len(), |place| 9 + place)
    }

    pub fn candump(&self, bus: &str) -> String {
        let flags = if self.bytes.len() > 8 { "#1" } else { "" };
        format!("({}) {bus} {}#{flags}{}\n", self.seconds(), self.digits(3), self.hex(""))
    }

    fn socketcan(&self, id: [u8; 4]) -> Vec<u8> {
        [&id[..], &[self.bytes.len() as u8, 0, 0, 0], &self.bytes].concat()
    }

    fn blf_object(&self) -> Vec<u8> {
        let (len, id) = (self.bytes.len() as u8, self.flagged_id().to_le_bytes());
        let (kind, body): (u32, _) = match len {
            8 => (1, [&[1, 0, 0, 8][..], &id, &self.bytes].concat()),
            _ => (101, [&[1, self.dlc() as u8, len, 0][..], &id, &[0; 32], &self.bytes].concat()),
        };
        let sizes = [0x1_0020, 32 + body.len() as u32, kind, 2, 0].map(u32::to_le_bytes);
        [&b"LOBJ"[..], sizes.as_flattened(), &(1_000 * self.us).to_le_bytes(), &body].concat()
    }
}

pub fn candump(frames: &[Frame]) -> String {
    frames.iter().map(|frame| frame.candump("can0")).collect()
}

/// Each with its name. All but the first two have a header.
pub fn texts(frames: &[Frame]) -> [(&'static str, String); 6] {
    let text = |header: &str, line: &dyn Fn(&Frame) -> String| {
        frames.iter().fold(header.to_owned(), |text, frame| text + &line(frame) + "\n")
    };
    let screen = |f: &Frame| {
        format!(" ({})  can0  {}  [{}]  {}", f.seconds(), f.digits(3), f.bytes.len(), f.hex(" "))
    };
    let asc = |f: &Frame| {
        let id = format!("{:X}{}", f.id, if f.is_extended() { "x" } else { "" });
        match f.bytes.len() {
            len @ ..=8 => format!(" {} 1  {id}  Rx  d {len} {}", f.seconds(), f.hex(" ")),
            len => {
                format!(" {} CANFD 1 Rx {id} 1 0 {:x} {len} {}", f.seconds(), f.dlc(), f.hex(" "))
            }
        }
    };
    let trc = |f: &Frame| {
        let (kind, ms) = (if f.bytes.len() > 8 { "FD" } else { "DT" }, f.us as f64 / 1e3);
        format!("  1  {ms:.3} {kind} 1  {} Rx -  {}  {}", f.digits(4), f.dlc(), f.hex(" "))
    };
    let csv = |f: &Frame| {
        format!("{},{:08X},{},Rx,0,{},{},", f.us, f.id, f.is_extended(), f.bytes.len(), f.hex(","))
    };
    let canhacker = |f: &Frame| {
        let (time, flags) = (f.seconds().replace('.', ","), 4 + u8::from(f.is_extended()));
        format!(
            "{time}\t1\t{flags:08}\t{}\t{}\t{}\t00000000",
            f.digits(3),
            f.bytes.len(),
            f.hex(" ")
        )
    };
    [
        ("candump", candump(frames)),
        ("candump", text("", &screen)),
        (
            "Vector ASC",
            text("date Fri Dec 17 22:14:20 2021\nbase hex  timestamps absolute\n", &asc),
        ),
        ("PEAK TRC", text(";$FILEVERSION=2.1\n;$COLUMNS=N,O,T,B,I,d,R,L,D\n", &trc)),
        (
            "SavvyCAN CSV",
            text("Time Stamp,ID,Extended,Dir,Bus,LEN,D1,D2,D3,D4,D5,D6,D7,D8\n", &csv),
        ),
        ("CANHacker", text("@ TEXT @ 3 @ 64 @\n", &canhacker)),
    ]
}

pub fn binaries(frames: &[Frame]) -> [(&'static str, Vec<u8>); 4] {
    let packets = |wrap: &dyn Fn(&Frame) -> Vec<u8>| -> Vec<_> {
        frames.iter().map(|frame| (frame.us, wrap(frame))).collect()
    };
    let plain = packets(&|frame| frame.socketcan(frame.flagged_id().to_be_bytes()));
    let cooked = packets(&|frame| {
        [&[0; 14][..], &[0, 0x0d], &frame.socketcan(frame.flagged_id().to_le_bytes())].concat()
    });
    [
        ("pcap", pcap(227, &plain)),
        ("pcap", pcap(113, &cooked)),
        ("pcapng", pcapng(227, &plain)),
        ("Vector BLF", blf(frames)),
    ]
}

/// Its containers end in the middle of objects, as Vector's do.
fn blf(frames: &[Frame]) -> Vec<u8> {
    let objects: Vec<_> = frames.iter().flat_map(Frame::blf_object).collect();
    let containers = objects.chunks(500).flat_map(|part| blf_container(part, part.len() as u32));
    blf_file(&containers.collect::<Vec<_>>())
}

pub fn blf_container(bytes: &[u8], stated_len: u32) -> Vec<u8> {
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6);
    let words = [0x1_0010, 32 + packed.len() as u32, 10, 2, 0, stated_len, 0].map(u32::to_le_bytes);
    [&b"LOBJ"[..], words.as_flattened(), &packed].concat()
}

pub fn blf_file(containers: &[u8]) -> Vec<u8> {
    let size = (144 + containers.len() as u64).to_le_bytes();
    [&b"LOGG"[..], &144_u32.to_le_bytes(), &[0; 8], &size, &[0; 120], containers].concat()
}
