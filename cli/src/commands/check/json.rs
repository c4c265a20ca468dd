//! The report as one JSON object. Scripts rely on its keys, so they are only ever added to.

use super::event::{Event, seconds};
use super::report::{Report, Row, statuses};
use crate::channel_file::EXTENDED;

const MOST_EVENTS: usize = 100;

pub fn text(report: &Report) -> String {
    let summary = report.summary;
    let unreadable = summary.first_unreadable.iter();
    let fields = [
        ("frames", summary.frames.to_string()),
        ("channels", array(report.channels.iter().map(|rows| channel(rows)))),
        ("faults", report.fault_count.to_string()),
        (
            "first_faults",
            array(report.first(MOST_EVENTS, |stream| &stream.faults).into_iter().map(event)),
        ),
        (
            "first_changes",
            array(report.first(MOST_EVENTS, |stream| &stream.changes).into_iter().map(event)),
        ),
        ("format", string(summary.format)),
        ("duration", time(report.duration_us)),
        ("error_frames", summary.error_frames.to_string()),
        ("remote_frames", summary.remote_frames.to_string()),
        ("unreadable", summary.unreadable.to_string()),
        (
            "first_unreadable",
            array(
                unreadable.map(|(line, text)| {
                    object([("line", line.to_string()), ("text", string(text))])
                }),
            ),
        ),
        ("cut_off", summary.is_cut_off.to_string()),
        ("notes", array(summary.assumptions.iter().chain(&report.notes).map(|note| string(note)))),
    ];
    object(fields) + "\n"
}

fn channel(rows: &[Row]) -> String {
    let channel = rows[0].stream.channel;
    let identity = [
        ("name", string(&channel.name)),
        ("id", (channel.options.id & !EXTENDED).to_string()),
        ("extended", (channel.options.id > 0x7ff).to_string()),
    ];
    let buses = rows.chunks(1).filter_map(|row| {
        let stream = row[0].stream;
        let own = [
            ("bus", string(stream.bus_name.as_ref()?)),
            ("state", string(stream.health.state.name())),
            ("liveness", string(stream.health.liveness.name())),
        ];
        Some(object(own.into_iter().chain(counts(row))))
    });
    let advice = rows.iter().flat_map(|row| &row.advice).map(|advice| string(advice));
    object(
        identity
            .into_iter()
            .chain(counts(rows))
            .chain([("advice", array(advice)), ("buses", array(buses))]),
    )
}

fn counts(rows: &[Row]) -> [(&'static str, String); 5] {
    let sum = |of: fn(&Row) -> u64| rows.iter().map(of).sum::<u64>().to_string();
    let streams: Vec<_> = rows.iter().map(|row| row.stream).collect();
    [
        ("frames", sum(|row| row.stream.frames)),
        (
            "statuses",
            object(
                statuses(&streams).iter().map(|(status, count)| (status.name(), count.to_string())),
            ),
        ),
        ("faults", sum(|row| row.fault_count)),
        ("lost", sum(|row| row.stream.lost)),
        ("timeouts", sum(|row| row.stream.timeouts)),
    ]
}

fn event(event: &Event) -> String {
    object([
        ("time", time(event.time_us)),
        ("line", event.line.to_string()),
        ("channel", string(event.channel)),
        ("bus", string(&event.bus)),
        ("status", string(event.status)),
        ("cause", string(&event.cause)),
    ])
}

fn time(time_us: Option<i64>) -> String {
    time_us.map_or("null".into(), seconds)
}

fn object(fields: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let fields: Vec<_> =
        fields.into_iter().map(|(key, value)| format!("\"{key}\": {value}")).collect();
    format!("{{{}}}", fields.join(", "))
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

/// All in printable ASCII, since JSON is shown on terminals too.
fn string(text: &str) -> String {
    let escaped = text.encode_utf16().map(|unit| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
