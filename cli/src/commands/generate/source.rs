//! NAME.c: the library's own table, as constants.

use super::names::in_comment;
use super::{Bus, Parts, service_text, structs};
use nros_safety::bus::tables::{Row, VERSION};
use nros_safety::wire::custom::Layout;
use std::collections::HashMap;

pub fn text(parts: &Parts) -> String {
    let definitions = parts.joined(definitions, service_text::definitions);
    format!("{}\n#include \"{}.h\"\n{definitions}", parts.first_line(), parts.name)
}

fn definitions(bus: &Bus) -> String {
    let name = bus.name;
    let mut shared = Shared { bus: name, ..Shared::default() };
    let mut rows = String::new();
    for (row, channel) in bus.table.rows().iter().zip(bus.channels) {
        let (format, detail) = (shared.format(row), shared.detail(row));
        rows += &format!(
            "    {}, // {}\n",
            structs::row(row, &format, &detail),
            in_comment(&channel.name)
        );
    }
    let index = array(bus.table.index().0.iter().map(u16::to_string));
    let (slot_count, row_count) = (bus.table.slot_count(), bus.channels.len());
    let counts = bus
        .has_counts
        .then(|| format!("static nros_safety_bus_counts {name}_counts[{row_count}];\n"));
    format!(
        r#"
#include <nros_safety/bus_tables.h>

#if NROS_SAFETY_BUS_TABLES_VERSION != {VERSION}
#error "{name}.c is for another version of the library; run nros-safety generate again"
#endif
{shared}
static const struct nros_safety_bus_row {name}_rows[] = {{
    // {columns}
{rows}}};

// For each hash of an ID, the row to try first.
static const uint16_t {name}_index[] = {index};

static nros_safety_bus_slot {name}_slots[{slot_count}];
{counts}
const nros_safety_bus {name} = {bus};
"#,
        shared = shared.definitions,
        columns = structs::ROW_COLUMNS,
        counts = counts.unwrap_or_default(),
        bus = structs::bus(bus),
    )
}

/// What rows point to. Equal things are stated once.
#[derive(Default)]
struct Shared<'a> {
    bus: &'a str,
    definitions: String,
    /// For each kind of thing, the number of each initializer.
    numbers: HashMap<&'static str, HashMap<String, usize>>,
}

impl Shared<'_> {
    /// Gives the constant's name. `brackets` make it an array.
    fn define(
        &mut self,
        kind: &'static str,
        c_type: &str,
        brackets: &str,
        value: String,
    ) -> String {
        let numbers = self.numbers.entry(kind).or_default();
        let name = |number: usize| format!("{}_{kind}_{number}", self.bus);
        let next = numbers.len();
        name(*numbers.entry(value).or_insert_with_key(|value| {
            self.definitions +=
                &format!("\nstatic const {c_type} {}{brackets} = {value};\n", name(next));
            next
        }))
    }

    fn define_array<N: std::fmt::UpperHex>(&mut self, kind: &'static str, numbers: &[N]) -> String {
        let (c_type, digits) = (format!("uint{}_t", 8 * size_of::<N>()), 2 * size_of::<N>());
        let value = array(numbers.iter().map(|number| format!("0x{number:0digits$X}")));
        self.define(kind, &c_type, &format!("[{}]", numbers.len()), value)
    }

    fn format(&mut self, row: &Row) -> String {
        format!(
            "&{}",
            self.define("format", "struct nros_safety_bus_format", "", structs::format(row.format))
        )
    }

    fn detail(&mut self, row: &Row) -> String {
        match (row.layout(), row.data_id_list()) {
            (Some(layout), _) => self.layout(layout),
            (_, Some(list)) => self.define_array("data_id_list", list),
            _ => "NULL".into(),
        }
    }

    fn layout(&mut self, layout: &Layout) -> String {
        let table = match (layout.crc8_table(), layout.crc16_table()) {
            (Some(table), _) => self.define_array("crc8_table", table),
            (_, Some(table)) => self.define_array("crc16_table", table),
            _ => "NULL".into(),
        };
        let constants =
            layout.constants().map_or("NULL".into(), |list| self.define_array("constants", list));
        let value = structs::layout(layout.places(), &table, &constants);
        format!("&{}", self.define("layout", "struct nros_safety_bus_layout", "", value))
    }
}

fn array(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    let per_line = if items.iter().any(|item| item.len() > 4) { 8 } else { 16 };
    let lines = items.chunks(per_line).map(|line| format!("    {},\n", line.join(", ")));
    format!("{{\n{}}}", lines.collect::<String>())
}
