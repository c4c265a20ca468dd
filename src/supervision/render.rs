//! A snapshot as JSON and as Prometheus text.

use super::Snapshot;
use crate::text::Text;
use crate::{Error, Status};

/// The keys of go-DDS's snapshot.
const GO_DDS_KEYS: [(&str, Status); 6] = [
    ("crc_failures", Status::CrcFailure),
    ("sequence_gaps", Status::SequenceGap),
    ("stale_samples", Status::StaleSample),
    ("header_too_short", Status::HeaderTooShort),
    ("schema_violations", Status::SchemaViolation),
    ("valid_samples", Status::Ok),
];

struct Total {
    key: &'static str,
    help: &'static str,
    value: fn(&Snapshot) -> u64,
}

const TOTALS: [Total; 5] = [
    Total { key: "usable_samples", help: "Messages with a usable verdict.", value: |s| s.usable },
    Total { key: "lost_samples", help: "Messages missing from the sequence.", value: |s| s.lost },
    Total {
        key: "unprotected_samples",
        help: "Usable messages without a CRC.",
        value: |s| s.unprotected_accepted,
    },
    Total {
        key: "withheld_samples",
        help: "Usable messages held back by the state machine.",
        value: |s| s.withheld,
    },
    Total {
        key: "dropped_events",
        help: "Events for which the log had no room.",
        value: |s| s.events_dropped,
    },
];

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Json,
    Prometheus,
}

fn write_quoted(text: &mut Text, string: &str, syntax: Syntax) {
    text.byte(b'"');
    for byte in string.bytes() {
        match byte {
            b'"' | b'\\' => text.byte(b'\\').byte(byte),
            b'\n' => text.str("\\n"),
            // Prometheus has no escape for the other control characters, and takes them as they are.
            ..0x20 if syntax == Syntax::Json => text.str("\\u00").hex_byte(byte),
            _ => text.byte(byte),
        };
    }
    text.byte(b'"');
}

pub(crate) fn write_json(snapshot: &Snapshot, text: &mut Text) {
    text.str("{\"topic\":");
    write_quoted(text, snapshot.topic.as_str(), Syntax::Json);
    for (key, status) in GO_DDS_KEYS {
        text.str(",\"").str(key).str("\":").decimal(snapshot.count(status));
    }
    for total in &TOTALS {
        text.str(",\"").str(total.key).str("\":").decimal((total.value)(snapshot));
    }
    let mut separator = ",\"statuses\":{\"";
    for &status in Status::ALL {
        text.str(separator).str(status.name()).str("\":").decimal(snapshot.count(status));
        separator = ",\"";
    }
    text.str("}}");
}

pub(crate) fn write_prometheus(snapshots: &[Snapshot], text: &mut Text) {
    let family = |text: &mut Text, key: &str, help: &str| {
        text.str("# HELP nros_safety_").str(key).str("_total ").str(help);
        text.str("\n# TYPE nros_safety_").str(key).str("_total counter\n");
    };
    let series = |text: &mut Text, key: &str, snapshot: &Snapshot| {
        text.str("nros_safety_").str(key).str("_total{topic=");
        write_quoted(text, snapshot.topic.as_str(), Syntax::Prometheus);
    };

    family(text, "status", "How often each status came up.");
    for snapshot in snapshots {
        for &status in Status::ALL {
            series(text, "status", snapshot);
            text.str(",status=\"")
                .str(status.name())
                .str("\"} ")
                .decimal(snapshot.count(status))
                .byte(b'\n');
        }
    }
    for total in &TOTALS {
        family(text, total.key, total.help);
        for snapshot in snapshots {
            series(text, total.key, snapshot);
            text.str("} ").decimal((total.value)(snapshot)).byte(b'\n');
        }
    }
}

fn render<'b>(buffer: &'b mut [u8], write: &dyn Fn(&mut Text)) -> Result<&'b str, Error> {
    let buffer = buffer.get_mut(..Text::measure(write)).ok_or(Error::BufferTooSmall)?;
    write(&mut Text::new(buffer));
    core::str::from_utf8(buffer).map_err(|_| Error::BadTopic)
}

impl Snapshot {
    /// One JSON object, with go-DDS's keys among ours. 4 KiB hold any snapshot.
    pub fn to_json<'b>(&self, buffer: &'b mut [u8]) -> Result<&'b str, Error> {
        render(buffer, &|text| write_json(self, text))
    }

    /// Prometheus's text format. It describes each metric once, so one call takes the snapshots of
    /// all subscribers, whose topics must differ. 20 KiB for each hold any of them.
    pub fn to_prometheus<'b>(snapshots: &[Self], buffer: &'b mut [u8]) -> Result<&'b str, Error> {
        render(buffer, &|text| write_prometheus(snapshots, text))
    }
}
