//! What the searches among profiles and among custom layouts share.

use nros_safety::Status;

/// A status, with what was expected and received.
pub type Fault = (Status, u64, u64);

/// Settings under which the frames pass.
pub struct Fit {
    /// Those that differ from the file's, as lines of it.
    pub keys: Vec<String>,
    /// What the frames leave open, as the end of a sentence.
    pub caveat: &'static str,
}

impl Fit {
    /// A list fits so much that it counts as two changes.
    pub fn distance(&self) -> usize {
        self.keys.len() + self.keys.iter().filter(|key| key.matches(',').count() > 1).count()
    }
}

/// A few damaged frames must not hide a fit.
pub fn nearly_all(frames: &[&[u8]], passes: impl Fn(&[u8]) -> bool) -> bool {
    frames.iter().filter(|frame| !passes(frame)).nth(frames.len() / 8).is_none()
}

/// The value of this many bits that gives a frame the right CRC, with changes to `start` in the
/// lowest bits that can do it. A CRC is linear in each of its inputs, so this is an elimination.
pub fn solve(
    start: u32,
    bits: u32,
    fault_with: impl Fn(u32) -> Option<Option<Fault>>,
) -> Option<u32> {
    let error_with = |value| match fault_with(value)? {
        Some((Status::CrcFailure, expected, received)) => Some(expected ^ received),
        None | Some((Status::WrongDataId, ..)) => Some(0),
        Some(_) => None,
    };
    let reduce = |basis: &[(u64, u32)], mut row: (u64, u32)| {
        for &(effect, flips) in basis {
            if row.0 ^ effect < row.0 {
                row = (row.0 ^ effect, row.1 ^ flips);
            }
        }
        row
    };
    let (error, mut basis) = (error_with(start)?, Vec::new());
    for flip in (0..bits).map(|bit| 1 << bit) {
        if let Some(flipped) = error_with(start ^ flip) {
            basis.push(reduce(&basis, (flipped ^ error, flip)));
        }
    }
    let (left, flips) = reduce(&basis, (error, 0));
    (left == 0).then_some(start ^ flips)
}

/// One value for each counter value, from each frame's counter and the value that it needs. Since
/// any frame fits some value, it also says whether enough frames have confirmed an earlier one.
pub fn list_of(needs: &[Option<(u32, u32)>], len: usize) -> Option<(Vec<u32>, bool)> {
    let votes = |need: &(u32, u32)| needs.iter().flatten().filter(|&other| other == need).count();
    let winner = |counter| {
        needs.iter().flatten().filter(|need| need.0 == counter).max_by_key(|need| votes(need))
    };
    let winners: Vec<_> = (0..len as u32).map(winner).collect::<Option<_>>()?;
    let agreeing: usize = winners.iter().map(|need| votes(need)).sum();
    let values = winners.iter().map(|need| need.1).collect();
    (needs.len() - agreeing <= needs.len() / 8).then_some((values, agreeing >= len + 8))
}

pub const ANY_LIST_FITS: &str = ", but the payload changes too little to confirm the list";

pub fn hex_list(values: impl IntoIterator<Item = u32>) -> String {
    let values: Vec<_> = values.into_iter().map(|value| format!("{value:#04X}")).collect();
    format!("[{}]", values.join(", "))
}
