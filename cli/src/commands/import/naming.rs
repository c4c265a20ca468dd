//! Each channel needs a name of its own.

use super::findings::Candidate;
use std::collections::{HashMap, HashSet};

/// Leaves room for a number, within the 255 bytes that a name may have.
const LONGEST: usize = 240;

pub fn make_unique(channels: &mut [Candidate]) {
    tell_apart(channels, |channel| format!("{}_{}", channel.name, channel.part));
    tell_apart(channels, |channel| format!("{}_{}", channel.bus, channel.name));
    let (mut taken, mut last_numbers) = (HashSet::new(), HashMap::new());
    for Candidate { name, .. } in channels {
        while name.len() > LONGEST {
            name.pop();
        }
        let stem = name.clone();
        let number = last_numbers.entry(stem.clone()).or_insert(1);
        while !taken.insert(name.clone()) {
            *number += 1;
            *name = format!("{stem}_{number}");
        }
    }
}

/// Gives the longer name to those channels of one name among which it makes a difference.
fn tell_apart(channels: &mut [Candidate], longer: fn(&Candidate) -> String) {
    let mut forms = HashMap::<String, HashSet<String>>::new();
    for channel in channels.iter() {
        forms.entry(channel.name.clone()).or_default().insert(longer(channel));
    }
    for channel in channels.iter_mut().filter(|channel| forms[&channel.name].len() > 1) {
        channel.name = longer(channel).trim_end_matches('_').into();
    }
}
