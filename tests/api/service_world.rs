//! Clients and a server on a network that loses, copies, delays and damages. The oracle knows what
//! was really asked and answered.

use crate::common::service::*;
use fastrand::Rng;
use nros_safety::Status;
use nros_safety::autosar::*;
use nros_safety::service::{Description, Handle, Report, ReportKind, Request};
use std::collections::{BTreeMap, HashMap, HashSet};

const CLIENTS: usize = 3;
/// One flipped bit turns each into the other.
const METHODS: [u32; 2] = [METHOD, METHOD | 2];
const TIMEOUT_MS: i64 = 1_000;
const LONGEST_DELAY_MS: i64 = 1_000;

/// A call's payload is its place in the list of these, and its answer's the same inverted.
#[derive(Clone, Copy)]
struct Asked {
    client: usize,
    run: u32,
    id: u32,
    made_ms: i64,
}

struct Packet {
    /// A client, or else the server.
    to: Option<usize>,
    bytes: Vec<u8>,
    call: usize,
    is_damaged: bool,
}

struct Caller {
    node: Node,
    run: u32,
    started_ms: i64,
    open: HashMap<Handle, usize>,
}

struct World {
    random: Rng,
    channels: Vec<Description>,
    /// Whether counter and session tell every restart for sure.
    knows_restarts: bool,
    now_ms: i64,
    network: BTreeMap<(i64, u32), Packet>,
    asked: Vec<Asked>,
    clients: Vec<Caller>,
    server: Node,
    /// Since the server's start: the calls that it has carried out, and for each client and method
    /// the latest that has reached it and the runs that have.
    served: HashSet<usize>,
    heard: HashMap<(usize, u32), (usize, HashSet<u32>)>,
    /// Where a run was first heard after a later one, nothing says which of them is alive.
    confused: HashSet<(usize, u32)>,
    waiting: Vec<(Request, usize)>,
    kinds: HashMap<ReportKind, u32>,
    statuses: HashSet<Status>,
}

impl World {
    fn new(seed: u64, config: Config, knows_restarts: bool) -> Self {
        let of_method = |&id: &u32| method(id, Config { data_id: id & 0xff, ..config });
        let channels: Vec<_> = METHODS.iter().flat_map(of_method).collect();
        let mut world = Self {
            random: Rng::with_seed(seed),
            server: Node::start(&channels, (0, 1), 2 * CLIENTS, 0),
            channels,
            knows_restarts,
            now_ms: 0,
            network: BTreeMap::new(),
            asked: Vec::new(),
            clients: Vec::new(),
            served: HashSet::new(),
            heard: HashMap::new(),
            confused: HashSet::new(),
            waiting: Vec::new(),
            kinds: HashMap::new(),
            statuses: HashSet::new(),
        };
        world.clients = (0..CLIENTS).map(|client| world.caller(client, 1)).collect();
        world
    }

    fn caller(&self, client: usize, run: u32) -> Caller {
        let node = Node::start(&self.channels, (client as u16 + 1, run), 0, self.now_ms * MS);
        Caller { node, run, started_ms: self.now_ms, open: HashMap::new() }
    }

    fn send(&mut self, to: Option<usize>, bytes: &[u8], call: usize) {
        let random = &mut self.random;
        for _ in 0..[0, 1, 1, 1, 1, 1, 1, 2][random.usize(..8)] {
            let (mut bytes, is_damaged) = (bytes.to_vec(), random.u8(..10) == 0);
            let bit = random.usize(..8 * bytes.len());
            bytes[bit / 8] ^= u8::from(is_damaged) << (bit % 8);
            let longest_ms = if to.is_some() { 4 * TIMEOUT_MS } else { LONGEST_DELAY_MS - 10 };
            let limit_ms = if random.u8(..6) == 0 { longest_ms } else { 20 };
            let arrival = (self.now_ms + random.i64(0..limit_ms), random.u32(..));
            self.network.insert(arrival, Packet { to, bytes, call, is_damaged });
        }
    }

    fn step(&mut self) {
        self.now_ms += 10;
        let (client, now_ns) = (self.random.usize(..CLIENTS), self.now_ms * MS);
        let Caller { run, started_ms, .. } = self.clients[client];
        match self.random.u16(..600) {
            0 => {
                self.server = Node::start(&self.channels, (0, 1), 2 * CLIENTS, now_ns);
                (self.served, self.heard, self.confused, self.waiting) = Default::default();
            }
            1..10 if self.now_ms - started_ms > 400 => {
                self.clients[client] = self.caller(client, run + 1)
            }
            300.. if self.clients[client].open.len() < 8 => {
                let (id, call) = (METHODS[self.random.usize(..2)], self.asked.len());
                let caller = &mut self.clients[client];
                let (handle, request) = caller.node.call(id, &(call as u32).to_be_bytes(), now_ns);
                assert_eq!(caller.open.insert(handle, call), None);
                self.asked.push(Asked { client, run, id, made_ms: self.now_ms });
                self.send(None, &request, call);
            }
            _ => {}
        }
        while let Some(entry) =
            self.network.first_entry().filter(|entry| entry.key().0 <= self.now_ms)
        {
            match entry.remove() {
                packet @ Packet { to: Some(client), .. } => self.deliver(client, &packet),
                packet => self.serve(&packet),
            }
        }
        while !self.waiting.is_empty() && self.random.bool() {
            let (mut request, call) =
                self.waiting.swap_remove(self.random.usize(..self.waiting.len()));
            let code = request.error_code;
            let response = self.server.respond(&mut request, code, &(!(call as u32)).to_be_bytes());
            // Now and then a response reaches another client.
            let to = if self.random.u8(..20) == 0 { client } else { self.asked[call].client };
            self.send(Some(to), &response, call);
        }
        let caller = &mut self.clients[client];
        for report in caller.node.poll(now_ns) {
            let call = caller.open.remove(&report.call.unwrap()).expect("a call ends once");
            assert!(self.now_ms - self.asked[call].made_ms > TIMEOUT_MS);
            *self.kinds.entry(report.kind).or_default() += 1;
        }
        assert!(
            caller.open.values().all(|&call| self.now_ms - self.asked[call].made_ms <= TIMEOUT_MS)
        );
    }

    fn serve(&mut self, &Packet { ref bytes, call, is_damaged, .. }: &Packet) {
        let Asked { client, run, id, .. } = self.asked[call];
        for Report { request, sample, id: reported_id, .. } in
            self.server.receive(bytes, self.now_ms * MS)
        {
            self.statuses.insert(sample.verdict.status);
            assert!(is_damaged || request.is_intact);
            if request.wants_answer {
                self.waiting.push((request, call));
            }
            if !request.is_intact {
                assert_eq!(sample.payload(), None);
                continue;
            }
            assert_eq!((reported_id, request.source_id), (id, client as u32 + 1));
            let (latest, runs) = self.heard.entry((client, id)).or_insert((call, HashSet::new()));
            let is_latest = runs.is_empty() || call > *latest;
            if runs.insert(run) && !is_latest {
                self.confused.insert((client, id));
            }
            *latest = call.max(*latest);
            if self.knows_restarts && !self.confused.contains(&(client, id)) {
                assert_eq!(sample.payload().is_some(), is_latest, "call {call}: {sample}");
            }
            if let Some(payload) = sample.payload() {
                assert_eq!(payload, (call as u32).to_be_bytes());
                assert!(self.served.insert(call), "call {call} was carried out twice");
            }
        }
    }

    fn deliver(&mut self, client: usize, packet: &Packet) {
        let caller = &mut self.clients[client];
        let is_in_time = self.now_ms - self.asked[packet.call].made_ms <= TIMEOUT_MS;
        let is_awaited = is_in_time && caller.open.values().any(|&call| call == packet.call);
        for report in caller.node.receive(&packet.bytes, self.now_ms * MS) {
            *self.kinds.entry(report.kind).or_default() += 1;
            let ended =
                report.call.map(|call| caller.open.remove(&call).expect("a call ends once"));
            if let Some(payload) = report.sample.payload().or(report.error_payload) {
                assert!(is_awaited && ended == Some(packet.call), "{}", report.sample);
                assert_eq!(
                    (report.id, payload),
                    (self.asked[packet.call].id, &(!(packet.call as u32)).to_be_bytes()[..])
                );
            }
            assert_eq!(report.sample.payload().is_some(), report.kind == ReportKind::Answer);
            // Damage to a request's own ID comes back in its reply, and no CRC may cover that.
            let is_sound = !packet.is_damaged && packet.bytes.len() > 16 && self.knows_restarts;
            assert!(!(is_sound && is_awaited) || ended.is_some(), "{}", report.sample);
        }
    }
}

#[test]
fn each_call_ends_once_and_only_with_its_own_answer() {
    let uncovered = Config {
        someip: Some(SomeipCoverage::FromPayload),
        offset_bits: 0,
        ..config(PROFILE_07M, 0)
    };
    let configs = [
        (config(PROFILE_04M, 0), true),
        (config(PROFILE_08M, 0), true),
        (config(PROFILE_44, 0), true),
        (config(PROFILE_VSOMEIP_05, 0), false),
        (uncovered, false),
    ];
    for (seed, (config, knows_restarts)) in (0..20).zip(configs.into_iter().cycle()) {
        let mut world = World::new(seed, config, knows_restarts);
        (0..10_000).for_each(|_| world.step());

        use {ReportKind::*, Status::*};
        assert!(
            [Answer, ErrorReply, ReportKind::Timeout, StrayResponse]
                .iter()
                .all(|kind| world.kinds[kind] > 100)
        );
        let met = [SequenceGap, Restarted, Duplicate, OutOfOrder, CrcFailure, UnknownId];
        assert!(met.iter().all(|status| world.statuses.contains(status)), "seed {seed}");
    }
}
