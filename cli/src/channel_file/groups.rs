//! Channels that share a frame.

use super::Address;
use super::model::{Channel, EXTENDED, Protection};
use crate::remark::Remark;
use nros_safety::bus::{MAX_GROUPS, Table};
use std::collections::HashMap;

/// Moves each frame's groups to where its first stands, in an order in which they can be protected.
pub fn arrange(channels: Vec<Channel>, errors: &mut Vec<Remark>) -> Vec<Channel> {
    let (mut frames, mut places) = (Vec::<Vec<Channel>>::new(), HashMap::new());
    let mut first_places = HashMap::new();
    for channel in channels {
        let first = *first_places.entry(channel.address).or_insert(frames.len());
        if let Some(other) = frames.get(first).map(|groups| &groups[0])
            && other.bus.is_some() != channel.bus.is_some()
        {
            errors.push(repeated_id(&channel, other, "give both a bus, or neither"));
            continue;
        }
        let bus = channel.bus.as_deref().map(str::to_ascii_lowercase);
        let place = *places.entry((bus, channel.address)).or_insert(frames.len());
        if place == frames.len() {
            frames.push(Vec::new());
        }
        let groups = &mut frames[place];
        match groups.iter().find_map(|other| Some((other, conflict(other, &channel)?))) {
            Some((other, why)) => errors.push(repeated_id(&channel, other, why)),
            None if channel.address.is_can() && groups.len() == MAX_GROUPS => {
                let why = format!("at most {MAX_GROUPS} channels can share a frame");
                errors.push(repeated_id(&channel, &groups[0], &why));
            }
            None => groups.push(channel),
        }
    }
    frames.into_iter().flat_map(|groups| in_order(groups, errors)).collect()
}

fn can_precede(earlier: &Channel, later: &Channel) -> bool {
    Table::new([&earlier.description(), &later.description()]).is_ok()
}

fn conflict(a: &Channel, b: &Channel) -> Option<&'static str> {
    if let (Protection::Frame(a), Protection::Frame(b)) = (&a.protection, &b.protection) {
        return (a.data_id == b.data_id).then_some("give it another port or another data_id");
    } else if a.address.is_method() {
        return Some("give it another ID, or the other message_type");
    } else if !a.address.is_can() {
        return Some("give it another ID");
    }
    let [lengths_a, lengths_b] = [a.format(), b.format()].map(|f| (f.frame_len, f.padded_len));
    if a.bytes() == b.bytes() {
        Some("give it another ID, or other bytes = [first, last] if the two share a frame")
    } else if lengths_a != lengths_b || lengths_a.0 == 0 {
        Some("channels that share a frame need the same length and padded_length")
    } else if a.options.direction != b.options.direction {
        Some("channels that share a frame need the same direction")
    } else if !can_precede(a, b) && !can_precede(b, a) {
        Some("their bytes overlap, so that protecting either would spoil the other")
    } else {
        None
    }
}

fn in_order(mut groups: Vec<Channel>, errors: &mut Vec<Remark>) -> Vec<Channel> {
    if !groups[0].address.is_can() {
        return groups;
    }
    for next in 0..groups.len() {
        let rest = next..groups.len();
        let can_be_next = |&candidate: &usize| {
            rest.clone()
                .all(|other| other == candidate || can_precede(&groups[candidate], &groups[other]))
        };
        let Some(chosen) = rest.clone().find(can_be_next) else {
            let why =
                "in any order, one of this frame's groups would write into an earlier one's bytes";
            errors.push(repeated_id(&groups[groups.len() - 1], &groups[next], why));
            break;
        };
        groups[next..=chosen].rotate_right(1);
    }
    groups
}

fn repeated_id(channel: &Channel, other: &Channel, why: &str) -> Remark {
    let key = channel.address.key();
    let value = match channel.address {
        Address::Can(id) => format!("{:#X}", id & !EXTENDED),
        Address::Someip { method_id, .. } => format!("{method_id:#X}"),
        Address::Udp { port } => port.to_string(),
    };
    let text = format!(
        "channel {}: {key} {value} is also that of {} on line {}; {why}",
        channel.quoted(),
        other.quoted(),
        other.lines.of(key),
    );
    Remark::at(channel.lines.of(key), text)
}
