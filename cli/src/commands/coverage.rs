//! The part of a SOME/IP message that a profile covers.

use crate::capture::SomeipHeader;
use nros_safety::autosar::SomeipCoverage;

/// How many bytes come before it.
pub fn uncovered_len(coverage: SomeipCoverage) -> usize {
    if coverage == SomeipCoverage::FromPayload { SomeipHeader::LEN } else { 8 }
}
