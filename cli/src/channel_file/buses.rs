//! A file whose channels lie on several buses.

use super::model::{Channel, ChannelFile};
use crate::words::{excerpt, list};
use std::collections::BTreeSet;

impl ChannelFile {
    /// Leaves the channels of one bus, with those that name none.
    pub fn keep_bus(&mut self, chosen: Option<&str>) -> Result<(), String> {
        let named = self.channels.iter().filter_map(|channel| channel.bus.as_deref());
        let buses: BTreeSet<_> = named.map(str::to_ascii_lowercase).collect();
        let names = list(buses.iter().map(|bus| format!("{:?}", excerpt(bus))), "and");
        match chosen {
            None if buses.len() > 1 => {
                Err(format!("its channels are on the buses {names}; choose one with --bus"))
            }
            None => Ok(()),
            Some(_) if buses.is_empty() => {
                Err("no channel has the key bus; leave out --bus".into())
            }
            Some(chosen) if !buses.contains(&chosen.to_ascii_lowercase()) => {
                Err(format!("no channel is on bus {chosen:?}; the file names {names}"))
            }
            Some(chosen) => {
                let is_chosen = |bus: &String| bus.eq_ignore_ascii_case(chosen);
                self.channels.retain(|channel| channel.bus.as_ref().is_none_or(is_chosen));
                Ok(())
            }
        }
    }
}

impl Channel {
    /// Takes a capture's name for a bus. A number also stands for a name that ends with it.
    pub fn is_on(&self, interface: &str) -> bool {
        let number = &interface[interface.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
        self.bus.as_ref().is_none_or(|bus| bus.eq_ignore_ascii_case(interface) || bus == number)
    }
}
