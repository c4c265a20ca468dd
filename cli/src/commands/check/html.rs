//! The report as one page, with no script and nothing to fetch.

use super::event::Event;
use super::report::{Report, Row};
use super::timeline::{Cell, Phase};
use crate::words::{count, printable};
use std::io::Read;
use std::ops::Range;
use std::path::Path;

const TITLE_END: &str = ": nros-safety check</title>";

/// With the timeline's fixed number of cells, these bound the page's size.
const MOST_ROWS: usize = 200;
const MOST_EVENTS: usize = 200;
const MOST_NOTES: usize = 50;

/// Each with its class and its words.
const PHASES: [(Phase, &str, &str); 5] = [
    (Phase::NoData, "no-data", "no data"),
    (Phase::Init, "init", "init"),
    (Phase::Valid, "valid", "valid"),
    (Phase::Invalid, "invalid", "invalid"),
    (Phase::TimedOut, "timed-out", "timed out"),
];

pub fn text(report: &Report) -> String {
    let mut rows: Vec<_> = report.rows().collect();
    rows.sort_by_key(|row| row.fault_count == 0);
    let left_out = rows.drain(MOST_ROWS.min(rows.len())..).len();
    let mut channels = table(Row::TITLES, rows.iter().map(|row| row.cells()), Row::NUMBER_COLUMNS);
    if left_out > 0 {
        channels += &format!(
            "<p>{} left out. Those with faults come first.</p>",
            count(left_out, "more row")
        );
    }
    let sections = [
        ("Timeline", timeline(&rows, report.duration_us)),
        ("Advice", bullets(report.advice().into_iter().take(MOST_ROWS))),
        ("Channels", channels),
        ("First faults", events(report, report.first(MOST_EVENTS, |stream| &stream.faults))),
        (
            "First gaps and changes of state",
            events(report, report.first(MOST_EVENTS, |stream| &stream.changes)),
        ),
        ("About the capture", bullets(remarks(report).take(MOST_NOTES))),
    ];
    let filled = sections.iter().filter(|(_, body)| !body.is_empty());
    let body: String = filled.map(|(title, body)| format!("<h2>{title}</h2>\n{body}\n")).collect();
    let (name, class) =
        (escaped(&report.capture_name), if report.fault_count > 0 { "faulty" } else { "clean" });
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{name}{TITLE_END}\n<style>\n{}</style>\n\
         <h1 class=\"{class}\">{}</h1>\n<p>{name}: {}</p>\n{body}</html>\n",
        include_str!("page.css"),
        report.verdict(),
        report.contents(),
    )
}

fn remarks(report: &Report) -> impl Iterator<Item = String> {
    let (summary, unit) = (report.summary, report.unit());
    let cut = summary.is_cut_off.then(|| "the capture is cut off".into());
    let unreadable = (summary.unreadable > 0)
        .then(|| format!("{} could not be read", count(summary.unreadable as usize, unit)));
    let shown =
        summary.first_unreadable.iter().map(move |(line, text)| format!("{unit} {line}: {text}"));
    cut.into_iter()
        .chain(unreadable)
        .chain(shown)
        .chain(summary.assumptions.iter().chain(&report.notes).cloned())
}

fn timeline(rows: &[&Row], duration_us: Option<i64>) -> String {
    let Some(duration_us) = duration_us else {
        return "<p>The capture has no times to draw.</p>".into();
    };
    let keys = PHASES
        .iter()
        .map(|&(_, class, words)| (class, words))
        .chain([("fault", "fault; point at one of the first for its cause")]);
    let key = |(class, words)| {
        format!(
            "<span><svg viewBox=\"0 0 1 1\"><path class=\"{class}\" d=\"M0 0h1v1H0\"/></svg>{words}</span>"
        )
    };
    // Enough digits to tell the ticks apart.
    let digits = 7_usize.saturating_sub(duration_us.ilog10() as usize + 1) + 1;
    let tick = |quarter| {
        format!("<span>{:.digits$} s</span>", duration_us as f64 * f64::from(quarter) / 4e6)
    };
    format!(
        "<div class=\"legend\">{}</div>\n<div class=\"timeline\">\n{}<div></div><div class=\"axis\">{}</div></div>",
        keys.map(key).collect::<String>(),
        rows.iter().map(|row| bar(row, duration_us)).collect::<String>(),
        (0..=4).map(tick).collect::<String>(),
    )
}

fn bar(row: &Row, duration_us: i64) -> String {
    let mut timeline = row.stream.timeline.clone();
    timeline.reach(duration_us);
    let path = |class: &str, (top, height): (u8, u8), has: &dyn Fn(&Cell) -> bool| {
        let (mut outline, mut left) = (String::new(), 0);
        for run in timeline.cells.chunk_by(|a, b| has(a) == has(b)) {
            if has(&run[0]) {
                outline += &format!("M{left} {top}h{}v{height}H{left}", run.len());
            }
            left += run.len();
        }
        if outline.is_empty() {
            outline
        } else {
            format!("<path class=\"{class}\" d=\"{outline}\"/>")
        }
    };
    let phases =
        PHASES.iter().map(|&(phase, class, _)| path(class, (0, 12), &|cell| cell.shown == phase));
    let paths: String = phases.chain([path("fault", (0, 5), &|cell| cell.has_fault)]).collect();
    // A mark is too thin to point at, so each of the first faults has a wider area.
    let causes = row.stream.faults.iter().rev().filter_map(|event| {
        let (left, cause) = (event.time_us? / timeline.cell_us - 1, escaped(&event.cause));
        let title = format!("<title>{} s: {cause}</title>", event.time());
        Some(format!("<path class=\"cause\" d=\"M{left} 0h3v12h-3\">{title}</path>"))
    });
    let paths = paths + &causes.collect::<String>();
    let bus = row.stream.source();
    format!(
        "<div{}>{} <small>{}</small></div><svg viewBox=\"0 0 {} 12\" preserveAspectRatio=\"none\" role=\"img\" aria-label=\"{}\">{paths}</svg>\n",
        if row.fault_count > 0 { " class=\"faulty\"" } else { "" },
        escaped(&row.stream.channel.name),
        escaped(&bus),
        timeline.cells.len(),
        count(row.fault_count as usize, "fault"),
    )
}

fn events(report: &Report, events: Vec<&Event>) -> String {
    if events.is_empty() {
        return String::new();
    }
    let titles = [
        "Time (s)",
        if report.summary.is_binary { "Record" } else { "Line" },
        "Channel",
        "Source",
        "Cause",
    ];
    let cells = |event: &Event| {
        [
            event.time(),
            event.line.to_string(),
            event.channel.into(),
            event.source.clone(),
            event.cause.clone(),
        ]
    };
    table(titles, events.into_iter().map(cells), 0..2)
}

fn table<const N: usize>(
    titles: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    numbers: Range<usize>,
) -> String {
    let row = |tag: &str, cells: [String; N]| {
        let cells = cells.iter().enumerate().map(|(column, cell)| {
            let class = if numbers.contains(&column) { " class=\"number\"" } else { "" };
            format!("<{tag}{class}>{}</{tag}>", escaped(cell))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let (head, body) = (row("th", titles.map(String::from)), rows.map(|cells| row("td", cells)));
    format!("<div class=\"scrolls\"><table>\n{head}{}</table></div>", body.collect::<String>())
}

fn bullets(items: impl Iterator<Item = String>) -> String {
    let items: String = items.map(|item| format!("<li>{}</li>\n", escaped(&item))).collect();
    if items.is_empty() { items } else { format!("<ul>\n{items}</ul>") }
}

/// For an element's content.
fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Whether the file is empty, or a report from an earlier run.
pub fn may_replace(path: &Path) -> bool {
    let mut head = Vec::new();
    std::fs::File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut head)).is_ok()
        && (head.is_empty() || String::from_utf8_lossy(&head).contains(TITLE_END))
}
