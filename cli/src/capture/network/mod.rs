//! From IP packets to whole SOME/IP messages and UDP datagrams.

mod pieces;
mod someip;
mod table;
mod tcp;

pub use someip::SomeipHeader;

use super::record::Sink;
use etherparse::{IpNumber, Ipv6ExtensionSlice, NetSlice, SlicedPacket, TcpSlice, UdpSlice};
use pieces::{Piece, Pieces};
use std::net::{IpAddr, SocketAddr};
use table::Table;

/// The fragments of a packet follow each other at once, but its number soon comes round again.
const FRAGMENT_LIFE_US: u64 = 2_000_000;
const LOST_FRAGMENT: &str = "an IP packet of which a fragment is missing";

/// One direction between two ports.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flow {
    interface: u32,
    pub source: SocketAddr,
    pub destination: SocketAddr,
    pub is_tcp: bool,
}

/// An interface, two addresses, a protocol and the packet's number.
type FragmentKey = (u32, [IpAddr; 2], IpNumber, u32);

#[derive(Default)]
pub struct Network {
    fragments: Table<FragmentKey, Pieces>,
    segments: someip::Segments,
    connections: tcp::Connections,
}

impl Network {
    /// `None` if the packet's lengths do not fit.
    pub fn take(&mut self, packet: &SlicedPacket, sink: &mut Sink) -> Option<()> {
        let (hosts, ip): ([IpAddr; 2], _) = match &packet.net {
            Some(NetSlice::Ipv4(ip)) => {
                ([ip.header().source().into(), ip.header().destination().into()], ip.payload())
            }
            Some(NetSlice::Ipv6(ip)) => {
                ([ip.header().source().into(), ip.header().destination().into()], ip.payload())
            }
            _ => return Some(()),
        };
        if !matches!(ip.ip_number, IpNumber::UDP | IpNumber::TCP) {
            return Some(());
        } else if !ip.fragmented {
            return self.take_whole(hosts, ip.ip_number, ip.payload, sink);
        }
        // Etherparse's own pool has no bound, and does not tell which packets stay incomplete.
        let (number, piece) = fragment(packet.net.as_ref()?, ip.payload)?;
        let key = (sink.record.interface, hosts, ip.ip_number, number);
        let whole = self.fragments.update(key, |pieces| {
            if pieces.age_us(sink) > FRAGMENT_LIFE_US {
                pieces.abandon(LOST_FRAGMENT, sink);
            }
            pieces.add(piece, LOST_FRAGMENT, sink)
        });
        self.fragments.excess().iter_mut().for_each(|(_, old)| old.abandon(LOST_FRAGMENT, sink));
        whole.map_or(Some(()), |whole| self.take_whole(hosts, ip.ip_number, &whole, sink))
    }

    fn take_whole(
        &mut self,
        [source, destination]: [IpAddr; 2],
        protocol: IpNumber,
        bytes: &[u8],
        sink: &mut Sink,
    ) -> Option<()> {
        let (interface, is_tcp) = (sink.record.interface, protocol == IpNumber::TCP);
        let flow = |from, to| Flow {
            interface,
            source: SocketAddr::new(source, from),
            destination: SocketAddr::new(destination, to),
            is_tcp,
        };
        if is_tcp {
            let tcp = TcpSlice::from_slice(bytes).ok()?;
            self.connections.take(flow(tcp.source_port(), tcp.destination_port()), &tcp, sink);
        } else {
            let udp = UdpSlice::from_slice(bytes).ok()?;
            let flow = flow(udp.source_port(), udp.destination_port());
            self.segments.take_datagram(flow, udp.payload(), sink);
        }
        Some(())
    }

    /// Gives up waiting for what is missing.
    pub fn finish(self, sink: &mut Sink) {
        self.fragments
            .into_oldest_first()
            .for_each(|(_, mut old)| old.abandon(LOST_FRAGMENT, sink));
        self.segments.finish(sink);
        self.connections.finish(sink);
    }
}

/// With the number of the packet that it belongs to.
fn fragment<'a>(ip: &NetSlice, bytes: &'a [u8]) -> Option<(u32, Piece<'a>)> {
    let (number, offset, has_more) = match ip {
        NetSlice::Ipv4(ip) => {
            let header = ip.header();
            (header.identification().into(), header.fragments_offset(), header.more_fragments())
        }
        NetSlice::Ipv6(ip) => ip.extensions().clone().into_iter().find_map(|header| {
            let Ipv6ExtensionSlice::Fragment(header) = header else { return None };
            Some((header.identification(), header.fragment_offset(), header.more_fragments()))
        })?,
        NetSlice::Arp(_) => return None,
    };
    Some((number, Piece { offset: offset.byte_offset().into(), has_more, bytes }))
}
