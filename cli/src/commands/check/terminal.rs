//! The report as plain text.

use super::event::Event;
use super::report::{Report, Row};
use crate::words::printable;
use std::ops::Range;

const MOST_FAULTS: usize = 20;
const MOST_CHANGES: usize = 10;

pub fn text(report: &Report) -> String {
    let mut parts =
        vec![printable(&format!("{}: {}", report.capture_name, report.contents())) + "\n"];
    parts.push(table(Row::TITLES, report.rows().map(Row::cells), Row::NUMBER_COLUMNS));
    let lists = [
        ("First faults", report.first(MOST_FAULTS, |stream| &stream.faults)),
        ("First gaps and changes of state", report.first(MOST_CHANGES, |stream| &stream.changes)),
    ];
    for (title, events) in lists.iter().filter(|(_, events)| !events.is_empty()) {
        let titles = [
            "Time (s)",
            if report.summary.is_binary { "Record" } else { "Line" },
            "Channel",
            "Source",
            "Cause",
        ];
        let cells = |event: &&Event| {
            [
                event.time(),
                event.line.to_string(),
                event.channel.into(),
                event.source.clone(),
                event.cause.clone(),
            ]
        };
        parts.push(format!("{title}:\n{}", table(titles, events.iter().map(cells), 0..2)));
    }
    let advice: String = report.advice().iter().map(|line| printable(line) + "\n").collect();
    parts.extend((!advice.is_empty()).then_some(advice));
    parts.push(report.verdict() + "\n");
    parts.join("\n")
}

pub fn live_line(event: &Event) -> String {
    let Event { channel, source, line, cause, .. } = event;
    let (kind, on) = (
        if event.is_fault { "fault" } else { "note " },
        if source.is_empty() { "" } else { " on " },
    );
    printable(&format!(
        "{kind} {:>12} s  line {line}  {channel}{on}{source}: {cause}",
        event.time()
    ))
}

fn table<const N: usize>(
    titles: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    numbers: Range<usize>,
) -> String {
    let rows = rows.map(|row| row.map(|cell| printable(&cell)));
    let rows: Vec<_> = [titles.map(String::from)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            if numbers.contains(&column) {
                format!("{cell:>width$}  ")
            } else {
                format!("{cell:width$}  ")
            }
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
