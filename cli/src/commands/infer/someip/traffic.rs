//! The messages of one event, or of one direction of a method.

use crate::capture::{Message, SomeipHeader};
use crate::commands::coverage::uncovered_len;
use crate::commands::infer::message::{MOST_FRAMES, Recording};
use nros_safety::autosar::SomeipCoverage;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::net::SocketAddr;

/// More of one message would only cost memory.
const MOST_BYTES: usize = 64 << 20;

/// A sender, a receiver and a client. Each such flow has its own counter and pace.
type Flow = (SocketAddr, SocketAddr, u16);

#[derive(Default)]
pub struct Traffic {
    flows: BTreeMap<Flow, Recording>,
    kept: usize,
    kept_bytes: usize,
    pub ignored: usize,
    /// Errors without a payload, which the middleware sends and nobody protects.
    pub bare_errors: usize,
}

impl Traffic {
    pub fn push(&mut self, seconds: f64, message: &Message, header: SomeipHeader) {
        if header.return_code != 0 && message.bytes.len() == SomeipHeader::LEN {
            self.bare_errors += 1;
        } else if self.kept == MOST_FRAMES || self.kept_bytes >= MOST_BYTES {
            self.ignored += 1;
        } else {
            (self.kept, self.kept_bytes) = (self.kept + 1, self.kept_bytes + message.bytes.len());
            let flow = (message.source, message.destination, header.client_id);
            self.flows.entry(flow).or_default().push(seconds, message.bytes);
        }
    }

    /// The busiest first.
    pub fn flows(&self) -> Vec<&Recording> {
        let mut flows: Vec<_> = self.flows.values().collect();
        flows.sort_by_key(|flow| Reverse(flow.total));
        flows
    }
}

/// What a profile sees of these flows, one after the other.
pub fn covered(flows: &[&Recording], coverage: SomeipCoverage) -> Recording {
    let mut covered = Recording::default();
    for flow in flows {
        for (message, &seconds) in flow.frames().zip(&flow.seconds) {
            covered.push(seconds, &message[uncovered_len(coverage)..]);
        }
    }
    covered
}
