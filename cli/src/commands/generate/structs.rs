//! An initializer for each struct of nros_safety/bus_tables.h, with its fields in that header's order.
//!
//! C++14 has no designated initializers, so comments name the fields. The patterns leave out no
//! field, so that one which the library adds stops the compiler here. Only a row has private ones.

use super::Bus;
use nros_safety::autosar::Placement;
use nros_safety::bus::tables::{CounterRule, Format, Hash, RECEIVES, Ring, Row, SENDS};
use nros_safety::supervision::{StateLimits, StateRule};
use nros_safety::wire::custom::{BitField, Places};

/// Each variable's name and value.
macro_rules! fields {
    ($($field:ident),* $(,)?) => {
        &[$((stringify!($field), $field.to_string())),*]
    };
}

pub(super) use fields;

/// One field a line.
pub fn block(fields: &[(&str, String)]) -> String {
    let lines = fields
        .iter()
        .map(|(name, value)| format!("    /* {name} */ {},\n", value.replace('\n', "\n    ")));
    format!("{{\n{}}}", lines.collect::<String>())
}

fn line(fields: &[(&str, String)]) -> String {
    braced(fields.iter().map(|(name, value)| format!("/* {name} */ {value}")))
}

pub fn braced(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("{{{}}}", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

pub fn hex(number: impl Into<u32>) -> String {
    format!("0x{:02X}U", number.into())
}

pub fn bus(bus: &Bus) -> String {
    let Hash { multiplier, shift, longest_detour } = bus.table.index().1;
    let multiplier = hex(multiplier);
    let hash = line(fields![multiplier, shift, longest_detour]);
    let [index, rows, slots, counts] =
        ["index", "rows", "slots", "counts"].map(|part| format!("{}_{part}", bus.name));
    let has_groups = bus.table.rows().iter().any(|row| row.later_groups > 0);
    let extras =
        if has_groups || bus.has_counts { "&nros_safety_bus_groups_and_counts" } else { "NULL" };
    let counts = if bus.has_counts { &counts } else { "NULL" };
    let row_count = bus.table.rows().len();
    block(fields![hash, index, rows, slots, extras, counts, row_count])
}

pub const ROW_COLUMNS: &str = "id, key, engine, format, detail, period_ms, timeout_ms, first_timeout_ms, \
                               prompt_ms, slot, direction, later_groups";

pub fn row(row: &Row, format: &str, detail: &str) -> String {
    let direction = match row.direction {
        SENDS => "NROS_SAFETY_BUS_SENDS",
        RECEIVES => "NROS_SAFETY_BUS_RECEIVES",
        _ => "NROS_SAFETY_BUS_SENDS | NROS_SAFETY_BUS_RECEIVES",
    };
    braced([
        format!("0x{:03X}U", row.id),
        hex(row.key),
        format!("&{}", row.engine.name()),
        format.into(),
        detail.into(),
        row.period_ms.to_string(),
        row.timeout_ms.to_string(),
        row.first_timeout_ms.to_string(),
        row.prompt_ms.to_string(),
        row.slot.to_string(),
        direction.into(),
        row.later_groups.to_string(),
    ])
}

pub fn format(format: &Format) -> String {
    let Format {
        frame_len,
        padded_len,
        first_byte,
        first_counter,
        counter,
        state_machine,
        placement,
    } = *format;
    let (counter, state_machine) = (counter_rule(counter), state_rule(state_machine));
    let placement = self::placement(placement);
    block(fields![
        frame_len,
        padded_len,
        first_byte,
        first_counter,
        counter,
        state_machine,
        placement
    ])
}

fn counter_rule(rule: CounterRule) -> String {
    let CounterRule {
        ring,
        max_delta,
        synchronizes,
        sync_counter_init,
        max_idle,
        before_release_4_2,
        is_standard,
    } = rule;
    let (ring, max_delta) = (self::ring(ring), format!("{max_delta}U"));
    block(fields![
        ring,
        max_delta,
        synchronizes,
        sync_counter_init,
        max_idle,
        before_release_4_2,
        is_standard
    ])
}

fn ring(Ring { top, step }: Ring) -> String {
    let top = format!("{top}U");
    line(fields![top, step])
}

fn state_rule(rule: StateRule) -> String {
    let StateRule { limits, clear_to_invalid, transit_to_invalid_extended, keep_window_on_error } =
        rule;
    let [init, valid, invalid] = limits.map(state_limits);
    let limits = block(fields![init, valid, invalid]);
    block(fields![limits, clear_to_invalid, transit_to_invalid_extended, keep_window_on_error])
}

fn state_limits(StateLimits { window_size, min_ok, max_error }: StateLimits) -> String {
    line(fields![window_size, min_ok, max_error])
}

fn placement(placement: Placement) -> String {
    let Placement {
        offset,
        min_len,
        max_len,
        method,
        counter_nibble,
        data_id_nibble,
        data_id_mode,
        crc_inversion,
    } = placement;
    let (method, crc_inversion) = (hex(method), hex(crc_inversion));
    block(fields![
        offset,
        min_len,
        max_len,
        method,
        counter_nibble,
        data_id_nibble,
        data_id_mode,
        crc_inversion
    ])
}

pub fn layout(places: &Places, table: &str, constants: &str) -> String {
    let places = self::places(places);
    block(fields![table, constants, places])
}

fn places(places: &Places) -> String {
    let Places {
        kind,
        len,
        covered,
        top_counter,
        appended_len,
        appended,
        start,
        constant,
        checksum,
        counter,
    } = *places;
    let (covered, appended) = (braced(covered), braced(appended.map(hex)));
    let (start, constant) = (hex(start), hex(constant));
    let (checksum, counter) = (bit_field(checksum), bit_field(counter));
    block(fields![
        kind,
        len,
        covered,
        top_counter,
        appended_len,
        appended,
        start,
        constant,
        checksum,
        counter
    ])
}

fn bit_field(BitField { low, high, mask, shift }: BitField) -> String {
    let mask = hex(mask);
    line(fields![low, high, mask, shift])
}
