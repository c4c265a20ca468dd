//! Writes pcap and pcapng files. Each packet comes with its microsecond.

pub type Packet = (u64, Vec<u8>);

fn words<const N: usize>(words: [u32; N]) -> Vec<u8> {
    words.map(u32::to_le_bytes).concat()
}

pub fn pcap(link_type: u32, packets: &[Packet]) -> Vec<u8> {
    let mut file = words([0xa1b2_c3d4, 0x4_0002, 0, 0, 0x4_0000, link_type]);
    for (us, bytes) in packets {
        let len = bytes.len() as u32;
        file.extend(words([(us / 1_000_000) as u32, (us % 1_000_000) as u32, len, len]));
        file.extend(bytes);
    }
    file
}

/// Its one interface is called eth0, and counts nanoseconds.
pub fn pcapng(link_type: u32, packets: &[Packet]) -> Vec<u8> {
    let mut file = block(0x0a0d_0d0a, &words([0x1a2b_3c4d, 1, u32::MAX, u32::MAX]));
    file.extend(interface(link_type));
    for (us, bytes) in packets {
        let (ns, len) = (1_000 * us, bytes.len() as u32);
        file.extend(block(
            6,
            &[&words([0, (ns >> 32) as u32, ns as u32, len, len])[..], bytes].concat(),
        ));
    }
    file
}

pub fn interface(link_type: u32) -> Vec<u8> {
    block(1, &words([link_type, 0, 0x4_0002, u32::from_le_bytes(*b"eth0"), 0x1_0009, 9, 0]))
}

fn block(kind: u32, body: &[u8]) -> Vec<u8> {
    let padding = vec![0; body.len().next_multiple_of(4) - body.len()];
    let len = (12 + body.len() + padding.len()) as u32;
    [&words([kind, len])[..], body, &padding, &words([len])].concat()
}
