//! The faults that a user can ask for.

use crate::words::list;

/// Ten years, in microseconds. Sums of such times cannot overflow.
const LONGEST_US: f64 = 3.2e14;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Damage,
    Loss,
    Repeat,
    Swap,
    Outage,
    Loop,
    Reboot,
}

const KINDS: [(&str, Kind); 7] = [
    ("damage", Kind::Damage),
    ("loss", Kind::Loss),
    ("repeat", Kind::Repeat),
    ("swap", Kind::Swap),
    ("outage", Kind::Outage),
    ("loop", Kind::Loop),
    ("reboot", Kind::Reboot),
];

impl Kind {
    pub fn name(self) -> &'static str {
        KINDS.iter().find(|(_, kind)| *kind == self).map_or("", |(name, _)| name)
    }
}

#[derive(Clone, Copy)]
pub enum When {
    /// At the first frame from this microsecond on.
    At(u64),
    /// With this chance at each frame.
    Rate(f64),
}

#[derive(Clone)]
pub struct Fault {
    pub kind: Kind,
    /// Without one, it strikes every channel.
    pub channel: Option<String>,
    pub when: When,
    pub length_us: Option<u64>,
}

/// From `KIND[:CHANNEL]@WHEN[+LENGTH]`.
pub fn parse(text: &str) -> Result<Fault, String> {
    let (what, time) =
        text.rsplit_once('@').ok_or("say when, as in damage:Brake@1.5 or loss@2%")?;
    let (name, channel) = what.split_once(':').map_or((what, None), |(a, b)| (a, Some(b.into())));
    let known = KINDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let &(_, kind) =
        known.ok_or_else(|| format!("a fault is {}", list(KINDS.map(|k| k.0), "or")))?;
    let (when, length) = time.split_once('+').map_or((time, None), |(a, b)| (a, Some(b)));
    if length.is_some() && !matches!(kind, Kind::Outage | Kind::Loop | Kind::Reboot) {
        return Err("only outage, loop and reboot have a length".into());
    }
    let when = match when.strip_suffix('%').map(str::parse::<f64>) {
        Some(Ok(percent @ 0.0..=100.0)) => When::Rate(percent / 100.0),
        Some(_) => return Err("a rate is from 0% to 100%".into()),
        None => When::At(microseconds(when)?),
    };
    Ok(Fault { kind, channel, when, length_us: length.map(microseconds).transpose()? })
}

/// From seconds, or a number with a unit.
pub fn microseconds(text: &str) -> Result<u64, String> {
    let units = [("ms", 1e3), ("s", 1e6), ("min", 6e7), ("h", 3.6e9), ("", 1e6)];
    let time = units
        .iter()
        .find_map(|(unit, us)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * us));
    match time {
        Some(time @ 0.0..=LONGEST_US) => Ok(time.round() as u64),
        _ => Err("a time is like 1.5, 1.5s, 200ms, 10min or 2h, and at most ten years".into()),
    }
}
