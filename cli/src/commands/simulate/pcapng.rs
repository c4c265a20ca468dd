//! Writes packets as pcapng, which unlike pcap can name interfaces and hold CAN beside Ethernet.

use super::{Capture, packets};
use crate::channel_file::Channel;
use pcap_parser::{
    EnhancedPacketBlock, InterfaceDescriptionBlock, Linktype, OptionCode, PcapNGOption,
    SectionHeaderBlock, ToVec,
};
use std::collections::HashMap;
use std::io::{self, Write};

const ETHERNET_INTERFACE: &str = "eth0";
const SOCKETCAN: Linktype = Linktype(227);

pub struct Pcapng<'a> {
    out: &'a mut dyn Write,
    /// For CAN channels that name no bus.
    can_interface: &'a str,
    /// By name, and by whether it is CAN.
    interfaces: HashMap<(String, bool), u32>,
}

impl<'a> Pcapng<'a> {
    pub fn new(out: &'a mut dyn Write, can_interface: &'a str) -> io::Result<Self> {
        let mut file = Self { out, can_interface, interfaces: HashMap::new() };
        // Here and below, `to_vec` fills in the fields that are left 0.
        file.put(SectionHeaderBlock {
            section_len: -1,
            options: Vec::new(),
            block_type: 0,
            block_len1: 0,
            block_len2: 0,
            bom: 0,
            major_version: 0,
            minor_version: 0,
        })?;
        Ok(file)
    }

    fn put(&mut self, mut block: impl ToVec) -> io::Result<()> {
        self.out.write_all(&block.to_vec().map_err(io::Error::other)?)
    }

    /// Its number. It is described before its first packet.
    fn interface(&mut self, channel: &Channel) -> io::Result<u32> {
        let is_can = channel.address.is_can();
        let usual = if is_can { self.can_interface } else { ETHERNET_INTERFACE };
        let (name, next) = (channel.bus.as_deref().unwrap_or(usual), self.interfaces.len() as u32);
        let number = *self.interfaces.entry((name.to_ascii_lowercase(), is_can)).or_insert(next);
        if number == next {
            let (len, value) = (name.len() as u16, name.as_bytes().into());
            self.put(InterfaceDescriptionBlock {
                linktype: if is_can { SOCKETCAN } else { Linktype::ETHERNET },
                options: vec![PcapNGOption { code: OptionCode::IfName, len, value }],
                // Microseconds.
                if_tsresol: 6,
                if_tsoffset: 0,
                snaplen: 0,
                reserved: 0,
                block_type: 0,
                block_len1: 0,
                block_len2: 0,
            })?;
        }
        Ok(number)
    }
}

impl Capture for Pcapng<'_> {
    fn unit(&self) -> &'static str {
        "record"
    }

    fn write(&mut self, channel: &Channel, time_us: u64, message: &[u8]) -> io::Result<u64> {
        let (if_id, packets) = (self.interface(channel)?, packets::of(channel.address, message));
        for data in &packets {
            self.put(EnhancedPacketBlock {
                if_id,
                ts_high: (time_us >> 32) as u32,
                ts_low: time_us as u32,
                caplen: data.len() as u32,
                origlen: data.len() as u32,
                data,
                options: Vec::new(),
                block_type: 0,
                block_len1: 0,
                block_len2: 0,
            })?;
        }
        Ok(packets.len() as u64)
    }
}
