//! The channel file: one bus, in TOML. docs/channels.md is its reference.
//!
//! Users keep these files, so whatever a release has read must stay readable, with its meaning.

mod address;
mod buses;
mod channel;
mod confusion;
mod document;
mod facts;
mod groups;
mod keys;
mod model;
mod refusal;
mod settings;
mod warnings;
pub mod writer;

pub use address::{Address, EVENT};
pub use facts::Facts;
pub use model::{Channel, ChannelFile};
pub use model::{Checksum, Crc, Custom};
pub use model::{EXTENDED, Framed, Protection};
pub use refusal::{has_data_id_list, has_method_word, has_movable_nibbles, length_varies};

use crate::remark::{Failure, Remark};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The newest version of the format.
const VERSION: u32 = 1;
/// The longest CAN FD frame.
const MAX_LEN: usize = 64;
/// The longest message on a network.
const MAX_NETWORK_LEN: usize = nros_safety::MAX_MESSAGE_LEN;
const MAX_FILE_MIB: usize = 4;

impl ChannelFile {
    /// Gives a file whose channels make a bus, or all of its mistakes.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let parsed =
            text_of(path).map_err(|error| vec![error]).and_then(|text| document::parse(&text));
        parsed.map_err(|errors| Failure { path: path.into(), errors })
    }
}

fn text_of(path: &Path) -> Result<String, Remark> {
    let (mut bytes, limit) = (Vec::new(), MAX_FILE_MIB << 20);
    File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Remark::of_file(format!("cannot read it: {error}")))?;
    if bytes.len() > limit {
        return Err(Remark::of_file(format!("a channel file may hold at most {MAX_FILE_MIB} MiB")));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(|c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER) {
        Some(at) => Err(Remark::at(
            text[..at].matches('\n').count() + 1,
            "this is not UTF-8 text; save the file with the encoding UTF-8",
        )),
        // TOML itself knows no CR without an LF.
        None if !text.contains('\n') => Ok(text.replace('\r', "\n")),
        None => Ok(text.into()),
    }
}
