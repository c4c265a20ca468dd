//! How unlikely it is that frames fit a shape by chance, in bits. More frames of the same sort add
//! nothing, and neither does what a copy of another field would explain.

use super::shape::{Kind, Shape};

/// More than this would prove nothing further.
const MOST_INDEPENDENT: usize = 64;

/// `intact` are distinct frames that fit. The first of each class only gives the constant.
pub fn bits(shape: &Shape, intact: &[&[u8]]) -> usize {
    let mut firsts = [None; 256];
    let with_first = |&frame| (*firsts[shape.classes.of(frame)].get_or_insert(frame), frame);
    let mut pairs: Vec<(&[u8], &[u8])> = intact.iter().map(with_first).collect();
    pairs.retain(|(first, frame)| shape.carried(first) != shape.carried(frame));
    let stride = pairs.len().div_ceil(512).max(1);
    let pairs: Vec<_> = pairs.into_iter().step_by(stride).collect();
    let tests = match shape.kind {
        Kind::Crc { .. } => independent_differences(shape, &pairs),
        _ => changes_beyond_a_copy(shape, &pairs),
    };
    tests * shape.kind.bits()
}

/// A CRC that fits two differences also fits their XOR, so only the rank counts.
fn independent_differences(shape: &Shape, pairs: &[(&[u8], &[u8])]) -> usize {
    let mut basis: Vec<(usize, Vec<u8>)> = Vec::new();
    let has = |row: &[u8], bit: usize| row[bit / 8] >> (bit % 8) & 1 == 1;
    for (a, b) in pairs {
        let mut row: Vec<u8> = shape.bytes.clone().map(|byte| a[byte] ^ b[byte]).collect();
        for (pivot, other) in &basis {
            if has(&row, *pivot) {
                row.iter_mut().zip(other).for_each(|(byte, other)| *byte ^= other);
            }
        }
        if let Some(byte) = row.iter().position(|&byte| byte != 0) {
            basis.push((byte * 8 + row[byte].trailing_zeros() as usize, row));
        }
        if basis.len() == MOST_INDEPENDENT {
            break;
        }
    }
    let column = |bit: usize| {
        let bit = bit - shape.bytes.start * 8;
        basis.iter().fold(0, |column, (_, row)| column << 1 | u64::from(has(row, bit)))
    };
    let covered =
        (shape.bytes.start * 8..shape.bytes.end * 8).filter(|bit| !shape.own_bits().contains(bit));
    let others: Vec<_> = covered.map(column).chain([0]).collect();
    let mixed = shape.own_bits().filter(|&bit| !others.contains(&column(bit))).count();
    // If nearly every bit copies another, all that was tested is one distance between them.
    // Among all polynomials there is one for most ways to copy a field, so those must mix more.
    let is_odd = matches!(&shape.kind, Kind::Crc { crc, .. } if !crc.is_catalogued());
    let fewest_mixed = if is_odd { shape.kind.bits() / 2 } else { 2 };
    if mixed < fewest_mixed { basis.len().min(1) } else { basis.len() }
}

/// A repeated, inverted or doubled field fits a sum too. So this counts the different amounts by
/// which the checksum departs from the one field that explains it best.
fn changes_beyond_a_copy(shape: &Shape, pairs: &[(&[u8], &[u8])]) -> usize {
    let (bits, mask) = (shape.kind.bits(), 0xff >> (8 - shape.kind.bits()));
    let departures = |place: usize, remove: fn(u8, u8) -> u8| {
        let rest =
            |frame: &[u8]| remove(shape.carried(frame) as u8, frame[place / 8] >> (place % 8));
        let mut seen = [false; 256];
        for (a, b) in pairs {
            let (a, b) = (rest(a), rest(b));
            let change = if shape.kind == Kind::Xor { a ^ b } else { a.wrapping_sub(b) };
            seen[usize::from(change & mask)] = true;
        }
        seen[1..].iter().filter(|&&seen| seen).count()
    };
    let relations: [fn(u8, u8) -> u8; 5] = [
        |own, other| own ^ other,
        u8::wrapping_sub,
        u8::wrapping_add,
        |own, other| own.wrapping_sub(other << 1),
        |own, other| own.wrapping_add(other << 1),
    ];
    let places = (shape.bytes.start * 8..shape.bytes.end * 8).step_by(bits);
    let others = places.filter(|&place| place != shape.offset_bits);
    others.flat_map(|place| relations.map(|remove| departures(place, remove))).min().unwrap_or(0)
}
