//! Splits a stream at LF, CR LF or CR, without waiting for more than the line.

use super::Stop;
use crate::remark::Remark;
use std::io::Read;

const MAX_LINE_KIB: usize = 64;

pub struct Line<'a> {
    pub text: &'a [u8],
    pub number: u64,
    pub has_end: bool,
    /// What has already arrived of the lines after it.
    pub ahead: &'a [u8],
}

pub fn for_each(
    input: &mut impl Read,
    mut on_line: impl FnMut(Line) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let limit = MAX_LINE_KIB << 10;
    let mut buffer = vec![0; 2 * limit];
    let (mut kept, mut number, mut follows_cr) = (0, 1, false);
    let too_long = |number| {
        let text = format!("a line may hold at most {MAX_LINE_KIB} KiB");
        Err(Stop::Refused(Remark::at(number as usize, text)))
    };
    loop {
        let filled = kept + input.read(&mut buffer[kept..])?;
        if filled == kept {
            return on_line(Line { text: &buffer[..kept], number, has_end: false, ahead: &[] });
        }
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', &buffer[kept..filled]).map(|at| kept + at) {
            if end - start > limit {
                return too_long(number);
            }
            if !(follows_cr && end == start && buffer[end] == b'\n') {
                let ahead = &buffer[end + 1..filled];
                on_line(Line { text: &buffer[start..end], number, has_end: true, ahead })?;
                number += 1;
            }
            (start, follows_cr) = (end + 1, buffer[end] == b'\r');
        }
        buffer.copy_within(start..filled, 0);
        kept = filled - start;
        if kept > limit {
            return too_long(number);
        }
    }
}
