//! Puts the conclusions into a channel file, and into a summary for the terminal.

use super::conclusion::{Conclusion, Heading, noun};
use super::finding::Finding;
use crate::channel_file::writer::{Entry, Writer};
use crate::words::{count, excerpt, printable};
use nros_safety::bus::Options;
use std::io::{self, Write};

/// Each bus's conclusions. A capture's only bus has no name.
pub struct Report<'a>(pub Vec<(Option<&'a str>, Vec<Conclusion>)>);

impl Report<'_> {
    fn conclusions(&self) -> impl Iterator<Item = (Option<&str>, &Conclusion)> {
        self.0.iter().flat_map(|(bus, conclusions)| {
            conclusions.iter().map(move |conclusion| (*bus, conclusion))
        })
    }

    pub fn channel_count(&self) -> usize {
        self.conclusions().map(|(_, conclusion)| conclusion.findings.len()).sum()
    }

    pub fn file(&self, capture_name: &str) -> String {
        let mut writer = Writer::new(&format!(
            "Inferred by nros-safety from {capture_name}. Settle what is unconfirmed, and remove \
             that key. A capture does not show a receiver's timeouts and limits, so they are the defaults."
        ));
        for (number, (bus, conclusions)) in self.0.iter().enumerate() {
            for conclusion in conclusions {
                for finding in &conclusion.findings {
                    writer.blank_line();
                    write_channel(&mut writer, bus.map(|bus| (number, bus)), conclusion, finding);
                }
            }
        }
        let mut others =
            self.conclusions().filter(|(_, conclusion)| conclusion.findings.is_empty()).peekable();
        if others.peek().is_some() {
            writer.blank_line();
            writer.comment("IDs without a channel:");
        }
        for (bus, conclusion) in others {
            writer.comment(&format!("{}: {}", label(bus, conclusion), conclusion.excuse));
        }
        writer.finish()
    }

    pub fn summarize(&self, out: &mut impl Write) -> io::Result<()> {
        let mut rows = vec![["ID", "Period", "Protection", ""].map(String::from)];
        for (bus, conclusion) in self.conclusions() {
            for finding in &conclusion.findings {
                let period = conclusion.period_ms.map_or("none".into(), |ms| format!("{ms} ms"));
                let note = if finding.doubts.is_empty() { "" } else { "partly unconfirmed" };
                let protection = finding.summary(conclusion.address);
                rows.push([printable(&label(bus, conclusion)), period, protection, note.into()]);
            }
        }
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let [a, b, c] = [0, 1, 2].map(width);
        for [label, period, protection, note] in rows.iter().filter(|_| rows.len() > 1) {
            writeln!(
                out,
                "{}",
                format!("{label:a$}  {period:>b$}  {protection:c$}  {note}").trim_end()
            )?;
        }
        for (heading, title) in [
            (Heading::Unprotected, "No protection found"),
            (Heading::Untelling, "Too few frames or changes to tell"),
        ] {
            let chosen =
                self.conclusions().filter(|(_, s)| s.findings.is_empty() && s.heading == heading);
            let labels: Vec<_> =
                chosen.map(|(bus, conclusion)| printable(&label(bus, conclusion))).collect();
            if !labels.is_empty() {
                writeln!(out, "{title}: {}", labels.join(", "))?;
            }
        }
        Ok(())
    }
}

fn label(bus: Option<&str>, conclusion: &Conclusion) -> String {
    let bus = bus.map(|bus| format!(" on {}", excerpt(bus))).unwrap_or_default();
    format!("{}{bus}", conclusion.address)
}

fn write_channel(
    writer: &mut Writer,
    bus: Option<(usize, &str)>,
    conclusion: &Conclusion,
    finding: &Finding,
) {
    let mut name = conclusion.address.to_string().replace("0x", "").replace(['.', ' '], "_");
    name.insert(0, if conclusion.address.is_can() { 'M' } else { 'S' });
    if conclusion.findings.len() > 1 {
        name += &format!("_byte{}", finding.bytes.start);
    }
    if let Some((number, _)) = bus {
        name = format!("Bus{number}_{name}");
    }
    let mut comment = format!("{}: {}", finding.title, finding.evidence);
    let (missing, noun) = (conclusion.missing, noun(conclusion.address));
    if missing >= 0.05 {
        comment +=
            &format!(" By its times, the capture lacks {:.0}% of the {noun}s.", missing * 100.0);
    }
    if conclusion.ignored > 0 {
        comment += &format!(" It was fitted without the last {}.", count(conclusion.ignored, noun));
    }
    writer.comment(&comment);
    let mut doubts = finding.doubts.clone();
    if conclusion.period_ms.is_none() && !conclusion.address.is_method() {
        doubts.push("The capture shows no regular period.".into());
    }
    writer.channel(&Entry {
        name: &name,
        bus: bus.map(|(_, bus)| bus),
        address: conclusion.address,
        options: Options {
            period_ms: conclusion.period_ms.unwrap_or(0),
            first_byte: finding.bytes.start,
            frame_len: finding.frame_len,
            ..Options::new(conclusion.address.id())
        },
        protection: &finding.protection,
        unconfirmed: &doubts.join(" "),
    });
}
