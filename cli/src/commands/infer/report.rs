//! Puts the studies into a channel file, and into a summary for the terminal.

use super::finding::Finding;
use super::message::MOST_FRAMES;
use super::study::Study;
use crate::channel_file::writer::{Entry, Writer};
use crate::channel_file::{Address, EXTENDED};
use crate::words::{self, count, excerpt, printable};
use nros_safety::bus::Options;
use std::io::{self, Write};

/// Each bus's studies. A capture's only bus has no name.
pub struct Report<'a>(pub Vec<(Option<&'a str>, Vec<Study<'a>>)>);

impl Report<'_> {
    fn studies(&self) -> impl Iterator<Item = (Option<&str>, &Study<'_>)> {
        self.0.iter().flat_map(|(bus, studies)| studies.iter().map(move |study| (*bus, study)))
    }

    pub fn channel_count(&self) -> usize {
        self.studies().map(|(_, study)| study.findings.len()).sum()
    }

    pub fn file(&self, capture_name: &str) -> String {
        let mut writer = Writer::new(&format!(
            "Inferred by nros-safety from {capture_name}. Settle what is unconfirmed, and remove \
             that key. A capture does not show a receiver's timeouts and limits, so they are the defaults."
        ));
        for (number, (bus, studies)) in self.0.iter().enumerate() {
            for study in studies {
                for finding in &study.findings {
                    writer.blank_line();
                    write_channel(&mut writer, bus.map(|bus| (number, bus)), study, finding);
                }
            }
        }
        let mut others = self.studies().filter(|(_, study)| study.findings.is_empty()).peekable();
        if others.peek().is_some() {
            writer.blank_line();
            writer.comment("IDs without a channel:");
        }
        for (bus, study) in others {
            writer.comment(&format!("{}: {}", label(bus, study), study.excuse()));
        }
        writer.finish()
    }

    pub fn summarize(&self, out: &mut impl Write) -> io::Result<()> {
        for (bus, study) in self.studies() {
            for Finding { title, bytes, doubts, .. } in &study.findings {
                let period =
                    study.period_ms().map_or("irregular".into(), |ms| format!("every {ms} ms"));
                let (label, bytes) = (printable(&label(bus, study)), words::bytes(bytes.clone()));
                let note = if doubts.is_empty() { "" } else { "; partly unconfirmed" };
                writeln!(out, "{label}: {title} over {bytes}, {period}{note}")?;
            }
        }
        for (is_telling, title) in
            [(true, "No protection found"), (false, "Too few frames or changes to tell")]
        {
            let chosen = self
                .studies()
                .filter(|(_, s)| s.findings.is_empty() && s.is_telling() == is_telling);
            let labels: Vec<_> = chosen.map(|(bus, study)| printable(&label(bus, study))).collect();
            if !labels.is_empty() {
                writeln!(out, "{title}: {}", labels.join(", "))?;
            }
        }
        Ok(())
    }
}

fn digits(id: u32) -> String {
    if id > 0x7ff { format!("{:08X}", id & !EXTENDED) } else { format!("{id:03X}") }
}

fn label(bus: Option<&str>, study: &Study) -> String {
    let bus = bus.map(|bus| format!(" on {}", excerpt(bus))).unwrap_or_default();
    format!("0x{}{bus}", digits(study.id))
}

fn write_channel(
    writer: &mut Writer,
    bus: Option<(usize, &str)>,
    study: &Study,
    finding: &Finding,
) {
    let mut name = format!("M{}", digits(study.id));
    if study.findings.len() > 1 {
        name += &format!("_byte{}", finding.bytes.start);
    }
    if let Some((number, _)) = bus {
        name = format!("Bus{number}_{name}");
    }
    let mut comment = format!("{}: {}", finding.title, finding.evidence);
    let (recording, missing) = (study.message.recording, study.message.timing.missing);
    if missing >= 0.05 {
        comment +=
            &format!(" By its times, the capture lacks {:.0}% of the frames.", missing * 100.0);
    }
    if recording.total > MOST_FRAMES {
        comment += &format!(
            " {} were not looked at.",
            count(recording.total - MOST_FRAMES, "later frame")
        );
    }
    writer.comment(&comment);
    let mut doubts = finding.doubts.clone();
    if study.period_ms().is_none() {
        doubts.push("The capture shows no regular period.".into());
    }
    writer.channel(&Entry {
        name: &name,
        bus: bus.map(|(_, bus)| bus),
        address: Address::Can(study.id),
        options: Options {
            period_ms: study.period_ms().unwrap_or(0),
            first_byte: finding.bytes.start,
            frame_len: finding.frame_len,
            ..Options::new(study.id)
        },
        protection: &finding.protection,
        unconfirmed: &doubts.join(" "),
    });
}
