//! A snapshot as JSON and as Prometheus text.

use super::Snapshot;
use crate::error::require;
use crate::text::Text;
use crate::{ChannelState, Error, Liveness, Status};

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
    text.str(",\"state\":\"").str(snapshot.health.state.name());
    text.str("\",\"liveness\":\"").str(snapshot.health.liveness.name()).byte(b'"');
    let mut separator = ",\"statuses\":{\"";
    for &status in Status::ALL {
        text.str(separator).str(status.name()).str("\":").decimal(snapshot.count(status));
        separator = ",\"";
    }
    text.str("}}");
}

pub(crate) fn write_prometheus(snapshots: &[Snapshot], text: &mut Text) {
    let family = |text: &mut Text, key: &str, suffix: &str, help: &str| {
        let kind = if suffix.is_empty() { " gauge\n" } else { " counter\n" };
        text.str("# HELP nros_safety_").str(key).str(suffix).byte(b' ').str(help);
        text.str("\n# TYPE nros_safety_").str(key).str(suffix).str(kind);
    };
    let series = |text: &mut Text, key: &str, suffix: &str, snapshot: &Snapshot| {
        text.str("nros_safety_").str(key).str(suffix).str("{topic=");
        write_quoted(text, snapshot.topic.as_str(), Syntax::Prometheus);
    };
    let gauge = |text: &mut Text, key: &str, snapshot: &Snapshot, value: &str, is_current: bool| {
        series(text, key, "", snapshot);
        text.byte(b',')
            .str(key)
            .str("=\"")
            .str(value)
            .str("\"} ")
            .decimal(is_current.into())
            .byte(b'\n');
    };

    family(text, "state", "", "1 for the state that the channel is in, and 0 for the others.");
    for snapshot in snapshots {
        for &state in ChannelState::ALL {
            gauge(text, "state", snapshot, state.name(), state == snapshot.health.state);
        }
    }
    family(text, "liveness", "", "1 for what the watchdog says, and 0 for the others.");
    for snapshot in snapshots {
        for &liveness in Liveness::ALL {
            gauge(
                text,
                "liveness",
                snapshot,
                liveness.name(),
                liveness == snapshot.health.liveness,
            );
        }
    }
    family(text, "status", "_total", "How often each status came up.");
    for snapshot in snapshots {
        for &status in Status::ALL {
            series(text, "status", "_total", snapshot);
            text.str(",status=\"")
                .str(status.name())
                .str("\"} ")
                .decimal(snapshot.count(status))
                .byte(b'\n');
        }
    }
    for total in &TOTALS {
        family(text, total.key, "_total", total.help);
        for snapshot in snapshots {
            series(text, total.key, "_total", snapshot);
            text.str("} ").decimal((total.value)(snapshot)).byte(b'\n');
        }
    }
}

/// Refuses two snapshots with one topic, whose series Prometheus would take for one. Each batch of
/// them goes into a hash table on the stack, in which all later ones are looked up.
pub(crate) fn check_topics(snapshots: &[Snapshot]) -> Result<(), Error> {
    const BATCH: usize = 255;
    let mut rest = snapshots;
    while !rest.is_empty() {
        let mut table = [0u8; 512];
        for (index, snapshot) in rest.iter().enumerate() {
            let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x9e37_79b9);
            let mut place = (snapshot.topic.as_str().bytes().fold(0, mix) >> 23) as usize;
            while let Some(other) = rest.get(usize::from(table[place % 512]).wrapping_sub(1)) {
                require(other.topic.as_str() != snapshot.topic.as_str(), Error::DuplicateTopic)?;
                place += 1;
            }
            table[place % 512] = if index < BATCH { index as u8 + 1 } else { 0 };
        }
        rest = rest.get(BATCH..).unwrap_or_default();
    }
    Ok(())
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
    /// all subscribers, and refuses two with the same topic. 32 KiB for each hold any of them.
    pub fn to_prometheus<'b>(snapshots: &[Self], buffer: &'b mut [u8]) -> Result<&'b str, Error> {
        check_topics(snapshots)?;
        render(buffer, &|text| write_prometheus(snapshots, text))
    }
}
