//! The parts of a DBC that bear on protection.
//!
//! It walks can-dbc's grammar, since that crate's own model has no lines, and cuts an ID without
//! the extended flag to 16 bits.

use crate::commands::import::layout;
use crate::commands::import::source::Source;
use crate::remark::Failure;
use crate::words::excerpt;
use can_dbc_pest::{DbcParser, Pair, Parser, Rule};
use pest::error::LineColLocation;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// By their names in lower case.
pub type Attributes<'a> = BTreeMap<String, Attribute<'a>>;

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub name: &'a str,
    /// Without quotes, and the label in the place of an enumeration's number.
    pub value: &'a str,
}

#[derive(Default)]
pub struct Database<'a> {
    pub nodes: Vec<&'a str>,
    pub messages: Vec<Message<'a>>,
    pub attributes: Attributes<'a>,
    pub defaults: Attributes<'a>,
    /// Attributes of messages and signals that the file lacks, each with its offset and owner.
    pub strays: Vec<(usize, String, Attribute<'a>)>,
}

#[derive(Default)]
pub struct Message<'a> {
    pub offset: usize,
    pub name: &'a str,
    pub id: &'a str,
    pub len: &'a str,
    pub senders: Vec<&'a str>,
    pub signals: BTreeMap<&'a str, Signal<'a>>,
    pub groups: Vec<Group<'a>>,
    pub attributes: Attributes<'a>,
}

pub struct Signal<'a> {
    pub start_bit: u32,
    pub bits: u32,
    pub is_big_endian: bool,
    pub is_multiplexed: bool,
    pub receivers: Vec<&'a str>,
    /// Its place among the message's groups.
    pub group: Option<usize>,
    pub attributes: Attributes<'a>,
}

pub struct Group<'a> {
    pub name: &'a str,
    pub bytes: Option<Range<usize>>,
}

impl Signal<'_> {
    pub fn bytes(&self) -> Range<usize> {
        layout::signal_bytes(self.start_bit, self.bits, self.is_big_endian)
    }

    /// Its lowest bit, if it lies within one byte.
    pub fn low_bit(&self) -> Option<u32> {
        let below_start = if self.is_big_endian { self.bits.checked_sub(1)? } else { 0 };
        self.start_bit.checked_sub(below_start).filter(|_| self.bytes().len() == 1)
    }
}

pub fn parse<'a>(source: &Source<'a>) -> Result<Database<'a>, Failure> {
    let file = DbcParser::parse(Rule::file, source.text).map_err(|error| {
        let (LineColLocation::Pos((line, _)) | LineColLocation::Span((line, _), _)) =
            error.line_col;
        let written = excerpt(error.line().trim());
        source.failure(
            line,
            format!("`{written}` is not DBC, or what stands before it is not closed"),
        )
    })?;
    let statements: Vec<_> = file.flat_map(Pair::into_inner).collect();
    let of = |rule| statements.iter().filter(move |statement| statement.as_rule() == rule);
    let mut database = Database {
        nodes: of(Rule::nodes).flat_map(|nodes| all(nodes, Rule::node_name)).collect(),
        messages: of(Rule::message).map(message).collect(),
        ..Database::default()
    };
    let places: HashMap<_, _> = database.messages.iter().map(|m| m.id).zip(0_usize..).collect();
    let labels: HashMap<_, Vec<_>> = of(Rule::attr_def)
        .map(|it| (first(it, Rule::attribute_name), all(it, Rule::quoted_str).collect()))
        .collect();
    let attribute = |statement: &Pair<'a, Rule>| {
        let name = first(statement, Rule::attribute_name);
        let value = match first(statement, Rule::number) {
            "" => first(statement, Rule::quoted_str),
            number => {
                let label = || labels.get(name)?.get(number.parse::<usize>().ok()?).copied();
                label().unwrap_or(number)
            }
        };
        (name.to_ascii_lowercase(), Attribute { name, value: value.trim() })
    };
    database.defaults.extend(of(Rule::ba_def_def).map(attribute));
    for statement in &statements {
        let id = first(statement, Rule::message_id);
        let message = places.get(id).map(|&place| &mut database.messages[place]);
        match (statement.as_rule(), message) {
            (Rule::signal_group, Some(message)) => add_group(message, statement),
            (Rule::message_transmitter, Some(message)) => {
                message.senders.extend(all(statement, Rule::transmitter));
            }
            (Rule::attr_value, message) => {
                let ((key, attribute), signal) =
                    (attribute(statement), first(statement, Rule::ident));
                let owner = match (id, signal) {
                    ("", _) => Some(&mut database.attributes),
                    (_, "") => message.map(|message| &mut message.attributes),
                    _ => message.and_then(|it| Some(&mut it.signals.get_mut(signal)?.attributes)),
                };
                if let Some(attributes) = owner {
                    attributes.insert(key, attribute);
                } else {
                    let owner = format!("{id} {signal}").trim().into();
                    database.strays.push((statement.as_span().start(), owner, attribute));
                }
            }
            _ => {}
        }
    }
    Ok(database)
}

fn message<'a>(statement: &Pair<'a, Rule>) -> Message<'a> {
    let signal = |signal: Pair<'a, Rule>| {
        // A place that is no number lies outside every frame.
        let number = |rule| first(&signal, rule).parse().unwrap_or(u32::MAX);
        let parsed = Signal {
            start_bit: number(Rule::start_bit),
            bits: number(Rule::signal_size),
            is_big_endian: !first(&signal, Rule::big_endian).is_empty(),
            is_multiplexed: first(&signal, Rule::multiplexer_indicator).starts_with('m'),
            receivers: all(&signal, Rule::node_name).collect(),
            group: None,
            attributes: Attributes::new(),
        };
        (first(&signal, Rule::signal_name), parsed)
    };
    let signals = statement.clone().into_inner().filter(|part| part.as_rule() == Rule::signal);
    Message {
        offset: statement.as_span().start(),
        name: first(statement, Rule::message_name),
        id: first(statement, Rule::message_id),
        len: first(statement, Rule::message_size),
        senders: vec![first(statement, Rule::transmitter)],
        signals: signals.map(signal).collect(),
        ..Message::default()
    }
}

fn add_group<'a>(message: &mut Message<'a>, statement: &Pair<'a, Rule>) {
    let place = message.groups.len();
    let bytes = layout::span(all(statement, Rule::signal_name).filter_map(|name| {
        let signal = message.signals.get_mut(name)?;
        signal.group.get_or_insert(place);
        Some(signal.bytes())
    }));
    message.groups.push(Group { name: first(statement, Rule::group_name), bytes });
}

fn all<'a>(statement: &Pair<'a, Rule>, rule: Rule) -> impl Iterator<Item = &'a str> + use<'a> {
    let parts = statement.clone().into_inner().flatten().filter(move |part| part.as_rule() == rule);
    parts.map(|part| part.as_str().trim_matches('"'))
}

/// Empty if there is none.
fn first<'a>(statement: &Pair<'a, Rule>, rule: Rule) -> &'a str {
    all(statement, rule).next().unwrap_or_default()
}
