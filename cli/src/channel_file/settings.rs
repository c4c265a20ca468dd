//! One TOML table, with each value checked against its key.

use super::MAX_LEN;
use super::keys::{self, Key, Kind};
use super::model::Lines;
use crate::remark::Remark;
use crate::words::excerpt;
use nros_safety::autosar::Profile;
use std::collections::BTreeMap;
use std::ops::Range;
use toml::de::{DeTable, DeValue};

#[derive(Clone, PartialEq)]
pub enum Value {
    /// A flag is 0 or 1.
    Number(u32),
    /// A choice is spelled as its key lists it.
    Text(String),
    List(Vec<u32>),
    Table(Settings),
}

#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    line: usize,
    /// Each with its line.
    entries: BTreeMap<&'static str, (Value, usize)>,
}

impl Settings {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).map(|(value, _)| value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    pub fn given_number(&self, key: &str) -> Option<u32> {
        if let Value::Number(number) = self.get(key)? { Some(*number) } else { None }
    }

    /// As in the library's configs, what is left out is zero.
    pub fn number(&self, key: &str) -> u32 {
        self.given_number(key).unwrap_or(0)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.number(key) == 1
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        if let Value::Text(text) = self.get(key)? { Some(text) } else { None }
    }

    pub fn list(&self, key: &str) -> &[u32] {
        if let Some(Value::List(list)) = self.get(key) { list } else { &[] }
    }

    /// Takes over the default of `key`, unless it has a value of its own.
    pub fn inherit(&mut self, defaults: &Self, key: &'static str) {
        if let Some(default) = defaults.entries.get(key) {
            self.entries.entry(key).or_insert_with(|| default.clone());
        }
    }

    pub fn lines(&self) -> Lines {
        let mut lines = Lines { table: self.line, ..Lines::default() };
        for (key, (value, line)) in &self.entries {
            lines.keys.insert(key, *line);
            if let Value::Table(inner) = value {
                lines.keys.extend(inner.lines().keys);
            }
        }
        lines
    }
}

/// A file's text, and the mistakes found in it so far.
pub struct Reader<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    pub errors: Vec<Remark>,
    /// The longest frame that the next table can describe.
    pub longest: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        Self { text, line_ends, errors: Vec::new(), longest: MAX_LEN }
    }

    pub fn line(&self, span: Range<usize>) -> usize {
        self.line_ends.partition_point(|&end| end < span.start) + 1
    }

    pub fn refuse(&mut self, line: usize, text: impl Into<String>) {
        self.errors.push(Remark::at(line, text));
    }

    /// Leaves out each key that it has to refuse.
    pub fn settings(&mut self, table: &DeTable, line: usize, keys: &'static [Key]) -> Settings {
        let mut settings = Settings { line, ..Settings::default() };
        let mut seen = BTreeMap::new();
        for (name, value) in table {
            let line = self.line(name.span());
            let Some(key) = keys::find(keys, name.get_ref()) else {
                let name = excerpt(name.get_ref());
                self.refuse(line, format!("unknown key {name:?}; {}", keys::advice(keys, &name)));
                continue;
            };
            if let Some(other) = seen.insert(key.name, line) {
                let text = format!(
                    "{} is set on line {} already; spell it one way",
                    key.name,
                    line.min(other)
                );
                self.refuse(line.max(other), text);
            } else if let Some(value) = self.value(key.kind, value.get_ref(), line) {
                settings.entries.insert(key.name, (value, line));
            } else if !matches!(key.kind, Kind::Section) {
                let written = match value.get_ref() {
                    DeValue::Table(_) => "a table".into(),
                    _ => excerpt(self.text.get(value.span()).unwrap_or_default()),
                };
                let (allowed, hint) = (key.kind.allowed(self.longest), hint(key, value.get_ref()));
                self.refuse(
                    line,
                    format!("{} is {written}, but must be {allowed}{hint}", key.name),
                );
            }
        }
        settings
    }

    fn value(&mut self, kind: Kind, value: &DeValue, line: usize) -> Option<Value> {
        let within = |least, most| number(value).filter(|number| (least..=most).contains(number));
        let numbers = |most| -> Option<Vec<u32>> {
            let items = value.as_array()?.iter();
            items.map(|item| number(item.get_ref()).filter(|&number| number <= most)).collect()
        };
        match (kind, value) {
            (Kind::Number(least, most), _) => within(least, most).map(Value::Number),
            (Kind::Hex(most), _) => within(0, most).map(Value::Number),
            (Kind::Length(least), _) => within(least, self.longest as u32).map(Value::Number),
            (Kind::Bit, _) => within(0, 8 * self.longest as u32 - 1).map(Value::Number),
            (Kind::StateMachine, DeValue::Table(table)) => {
                Some(Value::Table(self.settings(table, line, keys::STATE_MACHINE)))
            }
            (Kind::Flag | Kind::StateMachine, _) => {
                value.as_bool().map(u32::from).or(within(0, 1)).map(Value::Number)
            }
            (Kind::Text(longest), DeValue::String(text)) => {
                (1..=longest).contains(&text.len()).then(|| Value::Text(text.to_string()))
            }
            (Kind::Bus, DeValue::String(text)) => {
                (1..=255).contains(&text.trim().len()).then(|| Value::Text(text.trim().into()))
            }
            (Kind::Bus, _) => within(0, u32::MAX).map(|number| Value::Text(number.to_string())),
            (Kind::Choice(names), DeValue::String(text)) => {
                let name = names.iter().find(|name| name.eq_ignore_ascii_case(text.trim()))?;
                Some(Value::Text(name.to_string()))
            }
            (Kind::Profile, DeValue::String(text))
                if text.trim().eq_ignore_ascii_case(keys::FRAME) =>
            {
                Some(Value::Text(keys::FRAME.into()))
            }
            (Kind::Profile, _) => {
                let name =
                    value.as_str().map(String::from).or(number(value).map(|n| n.to_string()));
                let name = name?.trim().to_owned();
                Profile::by_name(&name).map(|_| Value::Text(name))
            }
            (Kind::List(most), _) => numbers(most).map(Value::List),
            (Kind::ByteRange, _) => numbers(MAX_LEN as u32 - 1)
                .filter(|range| range.len() == 2 && range.is_sorted())
                .map(Value::List),
            _ => None,
        }
    }
}

pub fn number(value: &DeValue) -> Option<u32> {
    let integer = value.as_integer()?;
    u32::from_str_radix(integer.as_str(), integer.radix()).ok()
}

/// The likely cause of a refused value.
fn hint(key: &Key, value: &DeValue) -> String {
    match (key.kind, number(value)) {
        (Kind::Length(_), Some(length)) => bits_hint(length as usize),
        (_, Some(id)) if key.name == "can_id" && id >> 29 == 0b100 => {
            format!("; for an extended ID write {:#X} and extended = true", id << 3 >> 3)
        }
        (Kind::Number(..) | Kind::Hex(_) | Kind::Length(_) | Kind::Bit | Kind::Flag, _)
            if value.is_str() =>
        {
            ", without quotes".into()
        }
        _ => String::new(),
    }
}

/// AUTOSAR states lengths in bits, so a length that is too long often is one of those.
pub fn bits_hint(length: usize) -> String {
    if length.is_multiple_of(8) && (16..=8 * MAX_LEN).contains(&length) {
        format!("; if that is {length} bits, write {}", length / 8)
    } else {
        String::new()
    }
}
