//! `nros-safety infer`, run as a user runs it.

mod captures;
mod cases;
mod layouts;
mod payloads;
mod rates;
mod someip;
#[allow(dead_code)]
#[path = "../generate/support.rs"]
mod support;

use std::collections::BTreeMap;
use std::ops::Range;
use support::Folder;
use toml::de::{DeTable, DeValue};

/// A line of a candump log.
fn line(time_us: u64, id: u32, frame: &[u8]) -> String {
    let digits = frame.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    let hex: String = digits.map(|digit| b"0123456789ABCDEF"[usize::from(digit)] as char).collect();
    let flags = if frame.len() > 8 { "#0" } else { "" };
    format!("({}.{:06}) can0 {id:03X}#{flags}{hex}\n", time_us / 1_000_000, time_us % 1_000_000)
}

/// The channel file for a capture.
fn infer(folder: &Folder, capture: impl AsRef<[u8]>) -> String {
    folder.write("bus.log", capture);
    folder.nros_safety(&["infer", "bus.log", "--out", "cars.toml", "--force"]).succeeded();
    folder.read("cars.toml")
}

/// A channel's keys, with numbers in decimal and lists joined by spaces.
#[derive(Debug, PartialEq)]
struct Keys(BTreeMap<String, String>);

impl Keys {
    fn text(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    fn number(&self, key: &str) -> Option<u64> {
        self.text(key).parse().ok()
    }

    fn bytes(&self) -> Range<usize> {
        match self.text("bytes").split_once(' ') {
            Some((first, last)) => first.parse().unwrap()..last.parse::<usize>().unwrap() + 1,
            None => 0..self.number("length").unwrap() as usize,
        }
    }
}

fn channels(file: &str) -> Vec<Keys> {
    fn text(value: &DeValue) -> String {
        match value {
            DeValue::String(text) => text.to_string(),
            DeValue::Integer(n) => u64::from_str_radix(n.as_str(), n.radix()).unwrap().to_string(),
            DeValue::Boolean(flag) => flag.to_string(),
            DeValue::Array(all) => {
                all.iter().map(|v| text(v.get_ref())).collect::<Vec<_>>().join(" ")
            }
            other => panic!("{other:?}"),
        }
    }
    let document = DeTable::parse(file).unwrap().into_inner();
    let Some(tables) = document.get("channel") else { return Vec::new() };
    let keys = |table: &DeTable| {
        table.iter().map(|(k, v)| (k.get_ref().to_string(), text(v.get_ref()))).collect()
    };
    let tables = tables.get_ref().as_array().unwrap().iter();
    tables.map(|table| Keys(keys(table.get_ref().as_table().unwrap()))).collect()
}
