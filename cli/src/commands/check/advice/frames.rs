//! Why go-DDS's frames fail. Their header says most of it.

use super::search::nearly_all;
use crate::channel_file::Framed;
use nros_safety::wire::frame::{HEADER_LEN, Header, checksum};

pub fn cause(framed: &Framed, frames: &[&[u8]]) -> String {
    let headers: Vec<_> = frames.iter().filter_map(|frame| intact_header(frame)).collect();
    let is_blank = |filler| nearly_all(frames, |frame| frame.starts_with(&[filler; HEADER_LEN]));
    let Some(Header { data_id, source_id, .. }) = headers.get(frames.len() / 2).copied() else {
        return match is_blank(0) || is_blank(0xff) {
            true => "the header is blank, so the sender does not protect this message".into(),
            false => {
                "the CRC is wrong, so this is another format, or it is damaged on the way".into()
            }
        };
    };
    let longest = Some(framed.limits.max_payload_len).filter(|&len| len > 0).unwrap_or(usize::MAX);
    let payloads = framed.limits.min_payload_len..=longest;
    if data_id != framed.data_id {
        format!("data_id = {data_id:#X} would fit")
    } else if framed.source_id.is_some_and(|own| own != source_id) {
        format!("source_id = {source_id:#X} would fit")
    } else if !nearly_all(frames, |frame| {
        payloads.contains(&frame.len().saturating_sub(HEADER_LEN))
    }) {
        format!(
            "{} would fit",
            super::length_keys(frames.iter().map(|frame| frame.len())).join(" and ")
        )
    } else {
        "they are intact, but their stamps break max_age_ms; the sender's clock may not be the capture's".into()
    }
}

fn intact_header(frame: &[u8]) -> Option<Header> {
    let (bytes, payload) = frame.split_first_chunk()?;
    let (header, crc) = Header::read(bytes);
    (checksum(bytes, payload) == crc).then_some(header)
}
