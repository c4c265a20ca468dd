//! Takes every SOME/IP message of a network through the search.

mod hidden;
mod methods;
mod traffic;

pub use traffic::Traffic;

use super::conclusion::Conclusion;
use super::finding::Finding;
use super::headers::{self, Extent};
use super::message::{FEWEST_FRAMES, Message, Recording};
use super::timing::{MANY_GAPS, Timing};
use crate::capture::SomeipHeader;
use crate::channel_file::{Address, Protection};
use crate::commands::coverage::uncovered_len;
use crate::words::count;
use nros_safety::autosar::SomeipCoverage::{self, FromPayload, FromRequestId};
use nros_safety::wire::autosar::Framing;

/// The addresses come in their order, in which a response follows its request.
pub fn of_network<'a>(all: impl Iterator<Item = (&'a Address, &'a Traffic)>) -> Vec<Conclusion> {
    let mut all: Vec<_> =
        all.map(|(&address, traffic)| (study(address, traffic), traffic)).collect();
    let by_id = all.chunk_by_mut(|a, b| a.0.address.id() == b.0.address.id());
    by_id.filter(|directions| directions[0].0.address.is_method()).for_each(methods::settle);
    all.into_iter().map(|(conclusion, _)| conclusion).collect()
}

fn study(address: Address, traffic: &Traffic) -> Conclusion {
    let flows = traffic.flows();
    let covered = traffic::covered(&flows, FromRequestId);
    let message = Message::new(&covered);
    let search = |flows, coverage| fit(&Message::new(&traffic::covered(flows, coverage)), coverage);
    let mut finding = fit(&message, FromRequestId).or_else(|| search(&flows, FromPayload));
    // Each instance of a service may have its own data ID.
    if finding.is_none() && flows.len() > 1 {
        finding = [FromRequestId, FromPayload].into_iter().find_map(|c| search(&flows[..1], c));
    }
    let finding = finding.and_then(|finding| with_evidence(finding, &flows, traffic));
    let timing = timing(flows.first().map_or(&[], |flow| &flow.seconds));
    let mut conclusion = Conclusion::new(address, &message, &timing, finding.into_iter().collect());
    conclusion.ignored = traffic.ignored;
    conclusion
}

/// Many messages come only when something happens, and a few of those can look regular by chance.
fn timing(seconds: &[f64]) -> Timing {
    let timing = Timing::new(seconds, &[]);
    let is_sure =
        seconds.len() > MANY_GAPS || seconds.len() >= FEWEST_FRAMES && timing.missing < 0.25;
    if is_sure { timing } else { Timing::new(&[], &[]) }
}

/// Where the payload starts in the covered part.
fn payload(coverage: SomeipCoverage) -> usize {
    SomeipHeader::LEN - uncovered_len(coverage)
}

fn fit(message: &Message, coverage: SomeipCoverage) -> Option<Finding> {
    let payload = payload(coverage);
    let mut finding = headers::find(message, Extent::Whole { payload }).pop().or_else(|| {
        let mut finding = hidden::find(message, payload)?;
        if payload > 0 && message.are_steady(0..payload) {
            let doubt = "The request ID never changed, so coverage from_payload fits too, with another data ID.";
            finding.doubts.push(doubt.into());
        }
        Some(finding)
    })?;
    let Protection::Profile(config) = &mut finding.protection else { return None };
    (config.someip, finding.frame_len) = (Some(coverage), 0);
    Some(finding)
}

/// Has the library read every whole message.
fn with_evidence(mut finding: Finding, flows: &[&Recording], traffic: &Traffic) -> Option<Finding> {
    let Protection::Profile(config) = &finding.protection else { return None };
    let framing = Framing::new(config).ok()?;
    let passing =
        |flow: &&Recording| flow.frames().filter(|m| framing.read(m).fault.is_none()).count();
    let passed: Vec<_> = flows.iter().map(passing).collect();
    let (total, intact) = (flows.iter().map(|flow| flow.total).sum(), passed.iter().sum::<usize>());
    // A place that only fits messages of one length among many is chance, or no profile of that kind.
    if passed[0] * 2 < flows[0].total && intact * 2 < total {
        return None;
    }
    finding.evidence =
        format!("{intact} of {} pass, in {}.", count(total, "message"), count(flows.len(), "flow"));
    let strangers =
        passed.iter().zip(flows).filter(|&(&passed, flow)| passed == 0 && flow.total > 1).count();
    let doubts = [
        (intact == 1).then(|| "One message cannot show that the data ID stays the same.".into()),
        (strangers > 0).then(|| {
            let strangers = count(strangers, "other flow");
            format!("Nothing passes in {strangers}, which may be another instance of the service with its own data ID.")
        }),
        (traffic.bare_errors > 0).then(|| {
            format!("{} without a payload had no protection.", count(traffic.bare_errors, "error"))
        }),
    ];
    finding.doubts.extend(doubts.into_iter().flatten());
    Some(finding)
}
