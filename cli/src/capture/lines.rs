//! Splits a stream at LF, CR LF or CR, without waiting for more than the line.

use super::Stop;
use crate::remark::Remark;
use std::io::Read;

const MAX_LINE_KIB: usize = 64;
const ESCAPE: u8 = 0x1b;
const NO_BREAK_SPACE: &[u8] = "\u{a0}".as_bytes();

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
    let (mut buffer, mut plain) = (vec![0; 2 * limit], Vec::new());
    let (mut kept, mut number, mut follows_cr) = (0, 1, false);
    let too_long = |number| {
        let text = format!("a line may hold at most {MAX_LINE_KIB} KiB");
        Err(Stop::Refused(Remark::at(number as usize, text)))
    };
    loop {
        let filled = kept + input.read(&mut buffer[kept..])?;
        if filled == kept {
            let text = without_styles(&buffer[..kept], &mut plain);
            return on_line(Line { text, number, has_end: false, ahead: &[] });
        }
        let is_plain = memchr::memchr2(ESCAPE, NO_BREAK_SPACE[0], &buffer[..filled]).is_none();
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', &buffer[kept..filled]).map(|at| kept + at) {
            if end - start > limit {
                return too_long(number);
            }
            if !(follows_cr && end == start && buffer[end] == b'\n') {
                let ahead = &buffer[end + 1..filled];
                let text = &buffer[start..end];
                let text = if is_plain { text } else { without_styles(text, &mut plain) };
                on_line(Line { text, number, has_end: true, ahead })?;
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

/// Leaves out the colours of `candump -c`, and makes a space of the kind that web pages have.
#[cold]
fn without_styles<'a>(mut text: &[u8], plain: &'a mut Vec<u8>) -> &'a [u8] {
    plain.clear();
    while let [first, rest @ ..] = text {
        let is_parameter = |byte: &&u8| byte.is_ascii_digit() || **byte == b';';
        let colour = text.strip_prefix(&[ESCAPE, b'[']).and_then(|code| {
            code[code.iter().take_while(is_parameter).count()..].strip_prefix(b"m")
        });
        let space = text.strip_prefix(NO_BREAK_SPACE);
        plain.extend(colour.is_none().then_some(if space.is_some() { b' ' } else { *first }));
        text = colour.or(space).unwrap_or(rest);
    }
    plain
}
