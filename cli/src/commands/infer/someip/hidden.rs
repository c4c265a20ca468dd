//! Finds profiles 1, 2, 5, 11 and 22, which send neither a length nor a data ID. Since they cover
//! the whole message, only their place is left to find.

use crate::commands::infer::counter::{self, Counter};
use crate::commands::infer::crc::Crc;
use crate::commands::infer::finding::Finding;
use crate::commands::infer::fit::Fit;
use crate::commands::infer::message::{Message, commonest};
use crate::commands::infer::profiles::{self, profile};
use crate::commands::infer::shape::{Classes, Kind, Shape};

/// `payload` is where SOME/IP's own header ends.
pub fn find(message: &Message, payload: usize) -> Option<Finding> {
    let (crc_1, crc_2) = (Crc::new(8, 0x1d, false), Crc::new(8, 0x2f, false));
    let may_be = |name| message.len <= profile(name).max_len();
    let narrow = |at: usize| {
        let (nibble, mut shapes) = (Counter::plain(at * 8 + 8, 4), Vec::new());
        let has_counter = at + 1 < message.len && has_a_usual_step(nibble, message);
        // Profile 1's counter may lie anywhere.
        if may_be("11") {
            shapes.push(shape(&crc_1, 0, at, message));
        }
        if has_counter && may_be("11") {
            let classes = Classes::Parity(Counter { modulus: 15, ..nibble });
            shapes.push(Shape { classes, ..shape(&crc_1, 0, at, message) });
        }
        if has_counter && may_be("2") {
            let lists = [Classes::One, Classes::Each(nibble)];
            shapes.extend(lists.map(|classes| Shape { classes, ..shape(&crc_2, 1, at, message) }));
        }
        shapes
    };
    let narrow = places(message, payload).flat_map(narrow);
    // vsomeip sends profile 5's CRC with its high byte first.
    let wide = [false, true].map(|is_big_endian| of_profile_5(message, payload, is_big_endian));
    let mut shapes = wide.into_iter().flatten().chain(narrow);
    shapes.find_map(|shape| {
        let own = proven(shape.clone(), message, &[])?.shape.own_bytes();
        let near = if may_be("11") { payload..message.len } else { own.end..own.end + 1 };
        let fit = proven(shape, message, &counter::find(message, near))?;
        profiles::name(&fit, message)?.verified(message)
    })
}

fn of_profile_5(
    message: &Message,
    payload: usize,
    is_big_endian: bool,
) -> impl Iterator<Item = Shape> {
    let crc = Crc::new(16, 0x1021, false);
    let has_counter = |&at: &usize| {
        at + 2 < message.len && has_a_usual_step(Counter::plain(at * 8 + 16, 8), message)
    };
    places(message, payload).filter(has_counter).map(move |at| Shape {
        kind: Kind::Crc { crc: crc.clone(), is_big_endian, appended: 2 },
        ..shape(&crc, 2, at, message)
    })
}

/// The bytes at which a CRC may start.
fn places(message: &Message, payload: usize) -> impl Iterator<Item = usize> {
    let end = if message.len <= profile("5").max_len() { message.len } else { 0 };
    (payload..end).filter(|&at| !message.is_steady[at])
}

fn shape(crc: &Crc, appended: usize, at: usize, message: &Message) -> Shape {
    let kind = Kind::Crc { crc: crc.clone(), is_big_endian: false, appended };
    Shape { kind, offset_bits: at * 8, bytes: 0..message.len, classes: Classes::One }
}

fn proven(shape: Shape, message: &Message, counters: &[Counter]) -> Option<Fit> {
    Fit::test(shape, message, counters).filter(|fit| fit.is_proven(message.len))
}

/// A cheap look at a field, which spares most places a CRC of every message.
fn has_a_usual_step(field: Counter, message: &Message) -> bool {
    let values: Vec<_> = message.frames().take(64).map(|frame| field.read(frame)).collect();
    let steps = || values.windows(2).map(|two| two[1].wrapping_sub(two[0]) % field.modulus);
    let usual = commonest(steps().filter(|&step| step > 0));
    let times = steps().filter(|&step| Some(step) == usual).count();
    times >= 2 && times * 4 >= steps().count()
}
