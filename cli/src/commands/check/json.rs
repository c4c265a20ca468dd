//! The report as one JSON object. Scripts rely on its keys, so they are only ever added to.

use super::event::Event;
use super::report::{Report, Row, statuses};
use crate::channel_file::{Address, EXTENDED};
use serde_json::{Map, Value, json};

const MOST_EVENTS: usize = 100;

pub fn text(report: &Report) -> String {
    let summary = report.summary;
    let events = |events: Vec<&Event>| events.into_iter().map(event).collect::<Value>();
    let unreadable = summary.first_unreadable.iter();
    let unreadable = unreadable.map(|(line, text)| json!({"line": line, "text": text}));
    let object = json!({
        "frames": summary.items(),
        "channels": report.channels.iter().map(|rows| channel(rows)).collect::<Value>(),
        "faults": report.fault_count,
        "first_faults": events(report.first(MOST_EVENTS, |stream| &stream.faults)),
        "first_changes": events(report.first(MOST_EVENTS, |stream| &stream.changes)),
        "format": summary.format,
        "duration": seconds(report.duration_us),
        "error_frames": summary.error_frames,
        "remote_frames": summary.remote_frames,
        "someip_messages": summary.someip_messages,
        "discovery_messages": summary.discovery_messages,
        "datagrams": summary.datagrams,
        "unreadable": summary.unreadable,
        "first_unreadable": unreadable.collect::<Value>(),
        "cut_off": summary.is_cut_off,
        "notes": summary.assumptions.iter().chain(&report.notes).collect::<Vec<_>>(),
    });
    // JSON is shown on terminals too, to which DEL and some characters above it are commands.
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..0x7f) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    object.to_string().encode_utf16().map(escape).collect::<String>() + "\n"
}

fn channel(rows: &[Row]) -> Value {
    let channel = rows[0].stream.channel;
    let address = match channel.address {
        Address::Can(id) => json!({"id": id & !EXTENDED, "extended": id > 0x7ff}),
        Address::Someip { service_id, method_id, is_response } => {
            let kind = if is_response { "response" } else { "request" };
            json!({
                "id": channel.address.id(),
                "service_id": service_id,
                "method_id": method_id,
                "message_type": if channel.address.is_method() { kind } else { "event" },
            })
        }
        Address::Udp { port } => json!({"id": port, "udp_port": port}),
    };
    let sources = rows.chunks(1).filter_map(|row| {
        let stream = row[0].stream;
        let own = json!({
            "bus": stream.bus_name.as_ref()?,
            "peer": stream.peer,
            "state": stream.health.state.name(),
            "liveness": stream.health.liveness.name(),
        });
        Some(joined([own, counts(row)]))
    });
    let own = json!({
        "name": channel.name,
        "advice": rows.iter().flat_map(|row| &row.advice).collect::<Vec<_>>(),
        "sources": sources.collect::<Value>(),
    });
    joined([own, address, counts(rows)])
}

fn counts(rows: &[Row]) -> Value {
    let sum = |of: fn(&Row) -> u64| rows.iter().map(of).sum::<u64>();
    let streams: Vec<_> = rows.iter().map(|row| row.stream).collect();
    let statuses = statuses(&streams).into_iter().map(|(status, count)| (status.name(), count));
    json!({
        "frames": sum(|row| row.stream.frames),
        "statuses": statuses.collect::<Value>(),
        "faults": sum(|row| row.fault_count),
        "lost": sum(|row| row.stream.lost),
        "timeouts": sum(|row| row.stream.timeouts),
        "error_replies": sum(|row| row.stream.error_replies),
    })
}

fn event(event: &Event) -> Value {
    json!({
        "time": seconds(event.time_us),
        "line": event.line,
        "channel": event.channel,
        "source": event.source,
        "status": event.status,
        "cause": event.cause,
    })
}

fn seconds(time_us: Option<i64>) -> Option<f64> {
    time_us.map(|time_us| time_us as f64 / 1e6)
}

fn joined<const N: usize>(objects: [Value; N]) -> Value {
    let fields = |object| if let Value::Object(fields) = object { fields } else { Map::new() };
    objects.into_iter().flat_map(fields).collect()
}
