//! The SOME/IP messages in TCP streams, which a capture may join late and hold with gaps.

use super::pieces::Order;
use super::table::{Table, Waiting};
use super::{Flow, SomeipHeader};
use crate::capture::record::Sink;
use etherparse::TcpSlice;
use std::collections::BTreeMap;

/// Past either of these, what is missing will not be sent again: the capture has dropped it.
const LONGEST_GAP_US: u64 = 1_000_000;
const MOST_AFTER_GAP: usize = 4 << 20;
/// How many places that look like a message's start are kept until later bytes decide.
const MOST_CANDIDATES: usize = 16;

#[derive(Default)]
pub struct Connections(Table<Flow, Stream>);

impl Connections {
    pub fn take(&mut self, flow: Flow, tcp: &TcpSlice, sink: &mut Sink) {
        // What the other side has received, it will not be sent again.
        let back = Flow { source: flow.destination, destination: flow.source, ..flow };
        let has_passed = |stream: &Stream| stream.gap_lies_before(tcp.acknowledgment_number());
        while tcp.ack() && self.0.get(&back).is_some_and(has_passed) {
            self.0.update(back, |stream| stream.skip_gap(back, sink));
        }
        if tcp.syn() || !tcp.payload().is_empty() && !tcp.rst() {
            self.0.update(flow, |stream| stream.take(flow, tcp, sink));
            self.0.excess().into_iter().for_each(|(flow, stream)| stream.finish(flow, sink));
        }
    }

    pub fn finish(self, sink: &mut Sink) {
        self.0.into_oldest_first().for_each(|(flow, stream)| stream.finish(flow, sink));
    }
}

#[derive(Default)]
struct Stream {
    /// The sequence number of the first byte that was seen.
    origin: Option<u32>,
    order: Order,
    /// The record and the time at which the first gap showed.
    gap: Option<(u64, Option<i64>)>,
    /// For each place where a segment after a gap ends, its record and its time.
    arrivals: BTreeMap<u64, (u64, Option<i64>)>,
    /// What has come in order, and is not yet a message.
    bytes: Vec<u8>,
    /// Whether `bytes` start with a message. Otherwise one is searched for.
    is_in_step: bool,
    has_had_message: bool,
    searched: usize,
    candidates: Vec<usize>,
}

impl Waiting for Stream {
    fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.capacity() + self.order.size() + 64 * self.arrivals.len()
    }
}

impl Stream {
    fn take(&mut self, flow: Flow, tcp: &TcpSlice, sink: &mut Sink) {
        let number = tcp.sequence_number().wrapping_add(tcp.syn().into());
        // Far behind lies no copy, but a new connection whose start the capture lacks.
        let is_new = tcp.syn() && self.origin != Some(number)
            || i64::from(self.lead(number)) < -4 * MOST_AFTER_GAP as i64;
        if is_new || self.origin.is_none() {
            let fresh = Self { origin: Some(number), is_in_step: tcp.syn(), ..Self::default() };
            std::mem::replace(self, fresh).finish(flow, sink);
        }
        let lead = self.lead(number);
        let known = if lead < 0 { lead.unsigned_abs() as usize } else { 0 };
        let new = tcp.payload().get(known..).unwrap_or_default();
        let (number, now_us) = (sink.record.number, sink.record.time_us);
        let place = self.order.next + lead.max(0) as u64;
        if lead > 0 {
            self.arrivals.entry(place + new.len() as u64).or_insert((number, now_us));
        } else if self.is_in_step && !self.bytes.is_empty() && self.is_followed_by(new) {
            self.give_up_message(flow, sink);
        }
        self.order.add(place, new, &mut self.bytes);
        self.hand_over(flow, sink);
        while self.arrival_before(self.order.next).is_some() {}

        self.gap = self.order.after_gap().map(|_| self.gap.unwrap_or((number, now_us)));
        let age_us = self.gap.and_then(|(_, since_us)| Some(since_us?.abs_diff(now_us?)));
        while self.gap.is_some()
            && (age_us > Some(LONGEST_GAP_US) || self.order.size() > MOST_AFTER_GAP)
        {
            self.skip_gap(flow, sink);
        }
    }

    /// How far a sequence number is ahead of the first byte that is missing.
    fn lead(&self, number: u32) -> i32 {
        number.wrapping_sub(self.origin.unwrap_or(number)).wrapping_sub(self.order.next as u32)
            as i32
    }

    fn gap_lies_before(&self, number: u32) -> bool {
        let gap_len = self.order.after_gap().map(|end| (end - self.order.next) as i64);
        gap_len.is_some_and(|len| len <= self.lead(number).into())
    }

    fn skip_gap(&mut self, flow: Flow, sink: &mut Sink) {
        let had_messages = self.has_had_message;
        self.bytes.clear();
        self.lose_step();
        // Only the capture lacked the bytes, so each later message keeps its own record and time.
        let (mut waiting, now) = (Vec::new(), (sink.record.number, sink.record.time_us));
        self.order.skip_gap(&mut waiting);
        let (start, mut done) = (self.order.next - waiting.len() as u64, 0);
        while let Some((end, arrival)) = self.arrival_before(self.order.next) {
            let end = end.saturating_sub(start) as usize;
            self.bytes.extend_from_slice(&waiting[std::mem::replace(&mut done, end)..end]);
            (sink.record.number, sink.record.time_us) = arrival;
            self.hand_over(flow, sink);
        }
        (sink.record.number, sink.record.time_us) = now;
        if let Some((number, _)) = self.gap.filter(|_| had_messages || self.has_had_message) {
            sink.unreadable(number, b"the capture lacks TCP bytes of SOME/IP before this packet");
        }
        self.gap = self.gap.filter(|_| self.order.after_gap().is_some());
    }

    fn finish(mut self, flow: Flow, sink: &mut Sink) {
        while self.gap.is_some() {
            self.skip_gap(flow, sink);
        }
        if self.is_in_step && !self.bytes.is_empty() {
            self.give_up_message(flow, sink);
        }
    }

    fn arrival_before(&mut self, place: u64) -> Option<(u64, (u64, Option<i64>))> {
        self.arrivals
            .first_entry()
            .filter(|first| *first.key() <= place)
            .map(|it| it.remove_entry())
    }

    /// Whether a segment is whole messages of the service whose message is still open. That one's
    /// length field is then damaged, and would swallow them.
    fn is_followed_by(&self, mut segment: &[u8]) -> bool {
        let is_same_service =
            segment.len() >= SomeipHeader::LEN && self.bytes.starts_with(&segment[..2]);
        while let Some(rest) = SomeipHeader::recognize(segment).and_then(|it| segment.get(it.len..))
        {
            segment = rest;
        }
        is_same_service && segment.is_empty()
    }

    /// Reports the open message, and takes those that it may have swallowed.
    fn give_up_message(&mut self, flow: Flow, sink: &mut Sink) {
        if self.has_had_message {
            let cause = b"a SOME/IP message over TCP is shorter than its length field";
            sink.unreadable(sink.record.number, cause);
        }
        self.lose_step();
        self.searched = 1;
        self.hand_over(flow, sink);
    }

    fn lose_step(&mut self) {
        (self.is_in_step, self.searched) = (false, 0);
        self.candidates.clear();
    }

    fn hand_over(&mut self, flow: Flow, sink: &mut Sink) {
        let mut start = 0;
        loop {
            if !self.is_in_step {
                let Some(found) = self.search() else { return self.forget_searched() };
                (start, self.is_in_step) = (found, true);
            }
            let rest = &self.bytes[start..];
            match SomeipHeader::recognize(rest) {
                Some(header) if header.len <= rest.len() => {
                    sink.take_someip(flow, header, &rest[..header.len]);
                    (start, self.has_had_message) = (start + header.len, true);
                }
                None if rest.len() >= SomeipHeader::LEN => {
                    if self.has_had_message {
                        sink.unreadable(
                            sink.record.number,
                            b"TCP bytes that are no SOME/IP message",
                        );
                    }
                    self.lose_step();
                    self.searched = start;
                }
                _ => return drop(self.bytes.drain(..start)),
            }
        }
    }

    /// A header counts once its message ends where the bytes do, or where another header starts.
    fn search(&mut self) -> Option<usize> {
        let bytes = &self.bytes;
        let decide = |start: usize| {
            let rest = bytes.get(start + SomeipHeader::read(&bytes[start..])?.len..)?;
            match rest.len() {
                0 => Some(true),
                1..SomeipHeader::LEN => None,
                _ => Some(SomeipHeader::recognize(rest).is_some()),
            }
        };
        self.candidates.retain(|&start| decide(start) != Some(false));
        if let Some(&start) = self.candidates.iter().find(|&&start| decide(start) == Some(true)) {
            return Some(start);
        }
        while self.searched + SomeipHeader::LEN <= bytes.len() {
            let start = self.searched;
            self.searched += 1;
            match SomeipHeader::recognize(&bytes[start..]).map(|_| decide(start)) {
                Some(Some(true)) => return Some(start),
                Some(None) if self.candidates.len() < MOST_CANDIDATES => {
                    self.candidates.push(start)
                }
                _ => {}
            }
        }
        None
    }

    /// Only when that frees half of the bytes, so that none is moved again and again.
    fn forget_searched(&mut self) {
        let needless = self.candidates.first().copied().unwrap_or(self.searched);
        if 2 * needless >= self.bytes.len() {
            self.bytes.drain(..needless);
            self.searched -= needless;
            self.candidates.iter_mut().for_each(|start| *start -= needless);
        }
    }
}
