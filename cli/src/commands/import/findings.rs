//! What the readers of all formats hand on.

use crate::channel_file::{Address, EXTENDED};
use nros_safety::autosar::Config;
use nros_safety::bus::{Description, Direction, Options};
use nros_safety::supervision::StateMachineConfig;
use nros_safety::wire::custom;
use std::collections::BTreeSet;

/// Why a message cannot become a channel. It goes on from "is not carried over: ".
pub type Cause = String;

/// What `--bus` calls all SOME/IP messages.
pub const SOMEIP: &str = "someip";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    /// The file's place on the command line.
    pub file: usize,
    pub line: Option<usize>,
}

#[derive(Default)]
pub struct Findings {
    pub channels: Vec<Candidate>,
    pub omissions: Vec<Omission>,
    /// What else the user should know of a file.
    pub notes: Vec<(Origin, String)>,
    /// The names of the messages that `--ecu` and `--bus` leave out.
    pub unchosen: BTreeSet<String>,
    pub ecus: BTreeSet<String>,
}

impl Findings {
    pub fn add(&mut self, origin: Origin, name: &str, outcome: Result<Candidate, Cause>) {
        match outcome {
            Ok(channel) => self.channels.push(channel),
            Err(cause) => self.omit(origin, name, cause),
        }
    }

    pub fn omit(&mut self, origin: Origin, name: &str, cause: impl Into<Cause>) {
        self.omissions.push(Omission { origin, name: name.into(), cause: cause.into() });
    }
}

/// A protected message that gets no channel.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Omission {
    pub origin: Origin,
    pub name: String,
    pub cause: Cause,
}

/// A channel that the channel file's reader has yet to accept.
pub struct Candidate {
    pub origin: Origin,
    pub name: String,
    /// What tells it from others of its name: its signal group, or its service instance.
    pub part: String,
    /// The cluster or network.
    pub bus: String,
    /// What the key `bus` will say.
    pub interface: Option<String>,
    pub address: Address,
    pub config: Config,
    pub options: Options,
    /// The ECUs that send and receive it. `None` if the file is one node's own, and `options` has
    /// its direction.
    pub parties: Option<Vec<(String, Direction)>>,
    /// Whether only its sender describes it, whose limits yield to a receiver's.
    pub is_senders_view: bool,
    /// Whole sentences.
    pub doubts: Vec<String>,
}

impl Candidate {
    pub fn new(origin: Origin, name: &str, address: Address, config: Config) -> Self {
        Self {
            origin,
            name: name.into(),
            part: String::new(),
            bus: SOMEIP.into(),
            interface: None,
            address,
            config,
            options: Options::new(address.id()),
            parties: None,
            is_senders_view: false,
            doubts: Vec::new(),
        }
    }

    pub fn doubt(&mut self, sentence: impl Into<String>) {
        self.doubts.push(sentence.into());
    }

    /// A time or a limit that a channel cannot have is no reason to leave the message unchecked.
    pub fn drop_impossible_limits(&mut self) {
        let wanted = self.options;
        let times = Options { state_machine: None, ..wanted };
        let simpler = [
            times,
            Options { first_timeout_ms: 0, ..times },
            Options { first_timeout_ms: 0, timeout_ms: 0, ..times },
            Options { first_timeout_ms: 0, timeout_ms: u16::MAX.into(), ..times },
        ];
        let possible = simpler.into_iter().find(|options| refusal(options).is_none());
        self.options = possible.unwrap_or(Options {
            period_ms: 0,
            timeout_ms: 0,
            first_timeout_ms: 0,
            ..times
        });
        if refusal(&times).is_some() {
            let given = [
                ("period", wanted.period_ms),
                ("timeout", wanted.timeout_ms),
                ("first timeout", wanted.first_timeout_ms),
            ];
            let given = given.iter().filter(|(_, ms)| *ms > 0);
            let given =
                crate::words::list(given.map(|(what, ms)| format!("{what} {ms} ms")), "and");
            self.doubt(format!(
                "The times were changed from {given}: each must be above the one before, and the \
                 timeouts at most 65535 ms."
            ));
        }
        self.options.state_machine = wanted.state_machine;
        if let Some(meaning) = refusal(&self.options) {
            self.options.state_machine = Some(StateMachineConfig::DEFAULT);
            self.doubt(format!(
                "The state machine has the default limits, since the file's cannot be used, and \
                 a window holds at most 16: {meaning}"
            ));
        }
    }
}

fn refusal(options: &Options) -> Option<&'static str> {
    let whole = Options { first_byte: 0, frame_len: 0, ..*options };
    let unprotected = custom::Config::new(custom::Checksum::None, 1);
    Description::custom(&unprotected, &whole).err().map(|error| error.meaning())
}

pub fn can_address(id: u32, is_extended: bool) -> Result<Address, Cause> {
    match id {
        0x2000_0000.. => Err(format!("its ID {id:#X} has more than 29 bits")),
        ..=0x7ff if is_extended => Ok(Address::Can(EXTENDED | id)),
        _ => Ok(Address::Can(id)),
    }
}
