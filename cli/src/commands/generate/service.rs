//! A file's SOME/IP channels, as the library's descriptions.

use crate::channel_file::{Address, Channel, Protection};
use crate::remark::Remark;
use crate::words::count;
use nros_safety::Error;
use nros_safety::service::{Description, Direction, Role};
use std::collections::HashMap;

/// Its lists are in the service's order: by ID, with requests before responses.
pub struct Service<'a> {
    pub name: &'a str,
    pub has_counts: bool,
    pub channels: &'a [Channel],
    pub descriptions: Vec<Description>,
    /// What each channel's constants start with.
    pub prefixes: &'a [String],
}

/// Takes channels that are not on CAN, in the order of their addresses.
pub fn descriptions(channels: &[Channel]) -> Result<Vec<Description>, Vec<Remark>> {
    let (mut descriptions, mut errors) = (Vec::<Description>::new(), Vec::new());
    for channel in channels {
        let Some(description) = description(channel) else {
            let text = "has udp_port, but generate takes only CAN and SOME/IP channels; \
                        keep those in a file of their own";
            errors.push(remark(channel, "udp_port", text));
            continue;
        };
        if let Err(error) = description.check(descriptions.last()) {
            errors.push(refusal(channel, error));
        } else if let Some(requests) = descriptions.last().filter(|last| last.id == description.id)
            && let Some(version) = description.interface_version
            && version != requests.interface_version.unwrap_or(1)
        {
            let text = "has another interface_version than its requests, but a response repeats its \
                        request's; give both the same";
            errors.push(remark(channel, "interface_version", text));
        }
        descriptions.push(description);
    }
    if errors.is_empty() { Ok(descriptions) } else { Err(errors) }
}

fn description(channel: &Channel) -> Option<Description> {
    let (Address::Someip { is_response, .. }, Protection::Profile(config)) =
        (channel.address, &channel.protection)
    else {
        return None;
    };
    let options = &channel.options;
    let role = match (channel.address.is_method(), is_response) {
        (false, _) => Role::Event,
        (true, false) => Role::Request,
        (true, true) => Role::Response,
    };
    // A state machine would fail a method's first calls, so one has it only if the file says so.
    let has_machine = role == Role::Event || channel.lines.keys.contains_key("state_machine");
    Some(Description {
        id: options.id,
        role,
        direction: options.direction,
        config: *config,
        interface_version: channel.interface_version,
        period_ms: options.period_ms,
        timeout_ms: options.timeout_ms,
        first_timeout_ms: options.first_timeout_ms,
        state_machine: options.state_machine.filter(|_| has_machine),
    })
}

fn remark(channel: &Channel, key: &str, text: &str) -> Remark {
    Remark::at(channel.lines.of(key), format!("channel {} {text}", channel.quoted()))
}

fn refusal(channel: &Channel, error: Error) -> Remark {
    let (key, text) = match error {
        Error::BadResponse => (
            "method_id",
            "has a method's responses, which need a channel for its requests with the same profile",
        ),
        Error::BadMethodCoverage => (
            "profile",
            "is a method's, but nothing under its CRC would tie a response to its call; \
             use a profile such as \"4m\", or one that covers the message from its request ID",
        ),
        _ => return remark(channel, "name", &format!("cannot work: {}", error.meaning())),
    };
    remark(channel, key, text)
}

impl Service<'_> {
    pub fn warnings(&self) -> Vec<Remark> {
        let (mut warnings, mut owners) = (Vec::new(), HashMap::new());
        for (place, (channel, ours)) in self.channels.iter().zip(&self.descriptions).enumerate() {
            let mut warn = |key, text: &str| warnings.push(remark(channel, key, text));
            let config = &ours.config;
            let identity = (config.profile.name(), config.data_id, config.data_id_list, ours.role);
            let owner: &Channel = owners.entry(identity).or_insert(channel);
            if config.profile.top_counter() == 0 {
                warn(
                    "profile",
                    "has no counter and no data ID, so a repeat, a loss and another channel's message all pass",
                );
            } else if owner.address != channel.address {
                let text = format!(
                    "has the data ID of {}, and no CRC covers the message ID, so each would accept \
                     the other's messages; give them different data IDs",
                    owner.quoted()
                );
                warn("data_id", &text);
            }
            let is_answered = self.descriptions.get(place + 1).is_some_and(|it| it.id == ours.id);
            if ours.role == Role::Request
                && ours.period_ms > 0
                && !is_answered
                && !config.profile.name().ends_with('m')
            {
                warn(
                    "method_id",
                    "has a period and no responses, but is a method's; an event's method_id is 0x8000 or more",
                );
            }
            if ours.role != Role::Event
                && ours.state_machine.is_some()
                && ours.direction != Direction::Send
            {
                warn(
                    "state_machine",
                    "is a method's and has a state machine, which fails calls until it is valid",
                );
            }
            let requests = (ours.role == Role::Response).then(|| &self.descriptions[place - 1]);
            if ours.direction != Direction::Both
                && requests.is_some_and(|theirs| theirs.direction == ours.direction)
            {
                warn(
                    "direction",
                    "goes the same way as its requests; a client sends requests and receives responses",
                );
            }
        }
        warnings
    }

    /// What a channel is and how it is watched, and then how it is protected.
    pub fn facts(&self, place: usize) -> [String; 2] {
        let (description, len) = (&self.descriptions[place], self.channels[place].len());
        let Description { id, role, direction, config, .. } = description;
        let is_answered = self.descriptions.get(place + 1).is_some_and(|next| next.id == *id);
        let what = match role {
            Role::Event => "events",
            Role::Request if is_answered => "requests",
            Role::Request => "requests without responses",
            Role::Response => "responses",
        };
        let way = match direction {
            Direction::Both => "sent and received",
            Direction::Send => "sent",
            Direction::Receive => "received",
        };
        let [_, timeout, first] = description.times().expect("the channel has been checked");
        let watch = match (role, timeout) {
            _ if *direction == Direction::Send => "not supervised".into(),
            (Role::Response, _) => format!("a call waits {} ms", description.call_timeout_ms()),
            (_, 0) => "no timeout".into(),
            _ => format!("timeout {timeout} ms, at first {first} ms"),
        };
        let distance =
            config.profile.hamming_distance(len).expect("the length is the channel's own");
        let up_to = if config.min_len == config.max_len { "" } else { "up to " };
        [
            format!("{what} of 0x{:04X}.0x{:04X}, {way}; {watch}", id >> 16, id & 0xffff),
            format!(
                "profile {} over {up_to}{}; Hamming distance {distance}",
                config.profile.name(),
                count(len, "byte")
            ),
        ]
    }
}
