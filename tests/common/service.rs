//! A service with storage of its own, whose messages are vectors.

use nros_safety::autosar::{Config, Profile};
use nros_safety::service::*;
use nros_safety::supervision::Metrics;

pub const MS: i64 = 1_000_000;
pub const METHOD: u32 = 0x1234_0001;
pub const EVENT: u32 = 0x1234_8001;

/// For a payload of four bytes, where the length is fixed.
pub fn config(profile: &'static Profile, data_id: u32) -> Config {
    let room = if profile.top_counter() > 15 { profile.header_len() } else { 0 };
    let max_len = if profile.has_fixed_length() { 8 + room + 4 } else { 0 };
    Config { data_id, offset_bits: 64, max_len, ..Config::new(profile) }
}

pub fn method(id: u32, config: Config) -> [Description; 2] {
    [Description::request(id, config), Description::response(id, config)]
}

pub struct Node {
    pub service: Service<'static>,
    pub metrics: &'static [Metrics],
}

fn message(add: impl FnOnce(&mut Datagram)) -> Vec<u8> {
    let mut buffer = [0xee; 128];
    let mut datagram = Datagram::new(&mut buffer);
    add(&mut datagram);
    datagram.as_bytes().into()
}

impl Node {
    /// It has room for 8 calls and for `clients` clients.
    pub fn start(
        channels: &[Description],
        (client_id, run): (u16, u32),
        clients: usize,
        now_ns: i64,
    ) -> Self {
        let slots = Vec::from_iter(channels.iter().map(|_| Slot::EMPTY)).leak();
        let metrics = &*Vec::from_iter(channels.iter().map(|_| Metrics::new("").unwrap())).leak();
        let (calls, clients) = (vec![Call::EMPTY; 8].leak(), vec![Client::EMPTY; clients].leak());
        let setup = Setup { client_id, run, calls, clients, metrics, ..Setup::default() };
        Self { service: Service::start(channels, slots, setup, now_ns).unwrap(), metrics }
    }

    pub fn notify(&mut self, payload: &[u8]) -> Vec<u8> {
        message(|to| self.service.notify(EVENT, payload, to).unwrap())
    }

    pub fn call(&mut self, id: u32, payload: &[u8], now_ns: i64) -> (Handle, Vec<u8>) {
        let mut handle = None;
        let request = message(|to| handle = self.service.call(id, payload, 0, now_ns, to).unwrap());
        (handle.unwrap(), request)
    }

    pub fn respond(&mut self, request: &mut Request, code: u8, payload: &[u8]) -> Vec<u8> {
        message(|to| self.service.respond(request, code, payload, to).unwrap())
    }

    pub fn receive<'a>(&mut self, mut datagram: &'a [u8], now_ns: i64) -> Vec<Report<'a>> {
        std::iter::from_fn(|| self.service.receive(&mut datagram, now_ns)).collect()
    }

    /// For a datagram with one message.
    #[track_caller]
    pub fn take<'a>(&mut self, message: &'a [u8], now_ns: i64) -> Report<'a> {
        let [report] = self.receive(message, now_ns)[..] else { panic!("not one message") };
        report
    }

    /// Answers a usable request with its own payload, and any other with its error code.
    pub fn echo(&mut self, request: &[u8], now_ns: i64) -> Vec<u8> {
        let Report { mut request, sample, .. } = self.take(request, now_ns);
        let code = request.error_code;
        self.respond(&mut request, code, sample.payload().unwrap_or_default())
    }

    pub fn poll(&mut self, now_ns: i64) -> Vec<Report<'static>> {
        std::iter::from_fn(|| self.service.poll(now_ns)).collect()
    }
}
