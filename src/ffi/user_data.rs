//! Up to three application bytes that travel with a time base: AUTOSAR's ara::tsync::UserData.
//! Every call refuses a size above 3 with NROS_SAFETY_USER_DATA_TOO_LARGE. A sub-TLV holds 1 to 3 bytes:
//! writing or reading one of size 0 gives NROS_SAFETY_MALFORMED_USER_DATA.

use crate::ffi::prelude::*;
use crate::user_data::{Tlv, UserData};

/// A plain value. All zeros is the empty one.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct nros_safety_user_data {
    /// How many bytes count.
    pub size: u8,
    /// The library writes the unused ones as zero, and never reads them.
    pub data: [u8; 3],
}

impl From<UserData> for nros_safety_user_data {
    fn from(user_data: UserData) -> Self {
        let [size, data @ ..] = user_data.to_wire();
        Self { size, data }
    }
}

unsafe fn load(user_data: *const nros_safety_user_data) -> Result<UserData> {
    let user_data = input(user_data)?;
    UserData::new(user_data.data.get(..user_data.size.into()).ok_or(Error::UserDataTooLarge)?)
}

unsafe fn copy_out(bytes: &[u8], buffer: *mut u8, capacity: usize) -> Result {
    let buffer = slice_mut(buffer, capacity)?;
    copy_prefix(buffer.get_mut(..bytes.len()).ok_or(Error::BufferTooSmall)?, bytes);
    Ok(())
}

unsafe fn secured(data_id_list: *const u8, sequence_id: u16) -> Result<Tlv> {
    input(data_id_list.cast()).map(|list| Tlv::secured(list, sequence_id))
}

export!(
    /// Sets the user data to `len` bytes.
    fn nros_safety_user_data_set(
        user_data: *mut nros_safety_user_data,
        bytes: *const u8,
        len: usize,
    ) {
        put(user_data, UserData::new(slice(bytes, len)?)?.into())
    }

    /// Copies out the bytes that count, and no others. `len` gets their number, or 0 on an error.
    fn nros_safety_user_data_get(
        user_data: *const nros_safety_user_data,
        buffer: *mut u8,
        capacity: usize,
        len: *mut usize,
    ) {
        let (len, value) = (preset(len, 0)?, load(user_data)?);
        copy_out(value.as_bytes(), buffer, capacity).map(|()| *len = value.as_bytes().len())
    }

    /// Compares the sizes and the bytes that count. `equal` is false on an error.
    fn nros_safety_user_data_equal(
        a: *const nros_safety_user_data,
        b: *const nros_safety_user_data,
        equal: *mut bool,
    ) {
        let equal = preset(equal, false)?;
        *equal = load(a)? == load(b)?;
        Ok(())
    }

    /// Writes the four-byte form for use inside a payload: the size, then the bytes.
    fn nros_safety_user_data_to_wire(
        user_data: *const nros_safety_user_data,
        buffer: *mut u8,
        capacity: usize,
    ) {
        copy_out(&load(user_data)?.to_wire(), buffer, capacity)
    }

    /// Reads the four-byte form at the start of `bytes`.
    fn nros_safety_user_data_from_wire(
        user_data: *mut nros_safety_user_data,
        bytes: *const u8,
        len: usize,
    ) {
        put(user_data, UserData::from_wire(slice(bytes, len)?)?.into())
    }

    /// Writes the seven-byte time-sync sub-TLV without a CRC, type 0x61.
    fn nros_safety_user_data_to_tlv(
        user_data: *const nros_safety_user_data,
        buffer: *mut u8,
        capacity: usize,
    ) {
        copy_out(&load(user_data)?.to_tlv(Tlv::NotSecured)?, buffer, capacity)
    }

    /// Reads that sub-TLV at the start of `bytes`. Any other type is NROS_SAFETY_MALFORMED_USER_DATA.
    fn nros_safety_user_data_from_tlv(
        user_data: *mut nros_safety_user_data,
        bytes: *const u8,
        len: usize,
    ) {
        put(user_data, UserData::from_tlv(slice(bytes, len)?, Tlv::NotSecured)?.into())
    }

    /// Writes the sub-TLV with a CRC, type 0x60, for the Follow_Up message with this sequence ID.
    /// `data_id_list` has 16 bytes.
    fn nros_safety_user_data_to_secured_tlv(
        user_data: *const nros_safety_user_data,
        data_id_list: *const u8,
        sequence_id: u16,
        buffer: *mut u8,
        capacity: usize,
    ) {
        copy_out(&load(user_data)?.to_tlv(secured(data_id_list, sequence_id)?)?, buffer, capacity)
    }

    /// Reads that sub-TLV, and checks its CRC. The type without a CRC is refused: it is one flipped
    /// bit away.
    fn nros_safety_user_data_from_secured_tlv(
        user_data: *mut nros_safety_user_data,
        data_id_list: *const u8,
        sequence_id: u16,
        bytes: *const u8,
        len: usize,
    ) {
        let (bytes, kind) = (slice(bytes, len)?, secured(data_id_list, sequence_id)?);
        put(user_data, UserData::from_tlv(bytes, kind)?.into())
    }
);
