//! The same wire bytes as the crate `autosar-e2e`, for each profile that it has.

use autosar_e2e::{
    E2EProfile, profile4, profile4m, profile5, profile6, profile7, profile7m, profile8, profile11,
    profile22,
};
use fastrand::Rng;
use nros_safety::autosar::*;

/// `draw` gives the two configurations and a length for one random channel.
fn compare<P: E2EProfile>(draw: impl Fn(&mut Rng) -> (Config, P, usize)) {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let (config, mut peer, len) = draw(&mut random);
        let mut sender = Sender::new(&config).unwrap();
        for _ in 0..if seed == 0 { 300 } else { 20 } {
            let mut ours = vec![0; len];
            random.fill(&mut ours);
            let mut theirs = ours.clone();
            sender.protect(&mut ours).unwrap();
            peer.protect(&mut theirs).unwrap();
            assert_eq!(ours, theirs, "{config:?}");
        }
    }
}

/// A random channel of a profile with whole-byte fields, and a length for it.
fn channel(random: &mut Rng, profile: &'static Profile, data_id: u32) -> (Config, usize) {
    let offset = [0, 8, random.usize(..100)][random.usize(..3)];
    let len = offset + profile.header_len() + random.usize(..300);
    (Config { data_id, offset_bits: 8 * offset as u32, max_len: len, ..Config::new(profile) }, len)
}

/// The profiles whose configurations in the crate have the same fields.
macro_rules! variable_length {
    ($($test:ident: $ours:ident, $id:ty, $peer:ty, $config:path $(, $method:ident)?;)*) => {$(
        #[test]
        fn $test() {
            compare(|random| {
                let data_id = random.u32(..) as $id;
                #[allow(unused_mut)]
                let (mut config, len) = channel(random, $ours, data_id.into());
                let bits = 8 * len as u16;
                use $config as PeerConfig;
                #[allow(unused_mut)]
                let mut peer = <$peer>::new(PeerConfig {
                    data_id,
                    offset: (config.offset_bits as u16).into(),
                    min_data_length: bits.into(),
                    max_data_length: bits.into(),
                    max_delta_counter: 1,
                })
                .unwrap();
                $(
                    let source_id = random.u32(..1 << 28);
                    let (ok, error) = (MessageResult::Ok, MessageResult::Error);
                    config.$method = [Method::request(source_id), Method::response(source_id, ok), Method::response(source_id, error)][random.usize(..3)];
                    (peer.source_id, peer.message_type, peer.message_result) = (source_id, config.method.message_type as u8, config.method.result as u8);
                )?
                (config, peer, len)
            });
        }
    )*};
}

variable_length! {
    profile_4: PROFILE_04, u32, profile4::Profile4, profile4::Profile4Config;
    profile_4m: PROFILE_04M, u32, profile4m::Profile4m, profile4::Profile4Config, method;
    profile_6: PROFILE_06, u16, profile6::Profile6, profile6::Profile6Config;
    profile_7: PROFILE_07, u32, profile7::Profile7, profile7::Profile7Config;
    profile_7m: PROFILE_07M, u32, profile7m::Profile7m, profile7::Profile7Config, method;
    profile_8: PROFILE_08, u32, profile8::Profile8, profile8::Profile8Config;
}

#[test]
fn profile_5() {
    compare(|random| {
        let data_id = random.u16(..);
        let (config, len) = channel(random, PROFILE_05, data_id.into());
        let theirs = profile5::Profile5Config {
            data_length: 8 * len as u16,
            data_id,
            max_delta_counter: 1,
            offset: config.offset_bits as u16,
        };
        (config, profile5::Profile5::new(theirs).unwrap(), len)
    });
}

#[test]
fn profile_11() {
    compare(|random| {
        let len = random.usize(2..=30);
        let offset = 8 * random.u8(..len as u8 - 1);
        let (data_id_mode, mode, data_id) = if random.bool() {
            (DataIdMode::Both, profile11::Profile11IdMode::Both, random.u16(..))
        } else {
            (DataIdMode::Nibble, profile11::Profile11IdMode::Nibble, random.u16(..0x1000))
        };
        let theirs = profile11::Profile11Config {
            crc_offset: offset,
            counter_offset: offset + 8,
            nibble_offset: offset + 12,
            mode,
            data_id,
            max_delta_counter: 1,
            data_length: 8 * len as u8,
        };
        let ours = Config {
            data_id: data_id.into(),
            data_id_mode,
            offset_bits: offset.into(),
            min_len: len,
            ..Config::new(PROFILE_11)
        };
        (ours, profile11::Profile11::new(theirs).unwrap(), len)
    });
}

#[test]
fn profile_22() {
    compare(|random| {
        let len = random.usize(2..=256);
        let (offset, data_id_list) = (8 * random.usize(..len - 1), random.u128(..).to_le_bytes());
        let theirs = profile22::Profile22Config {
            data_length: 8 * len,
            data_id_list,
            max_delta_counter: 1,
            offset,
        };
        let ours = Config {
            data_id_list,
            offset_bits: offset as u32,
            max_len: len,
            ..Config::new(PROFILE_22)
        };
        (ours, profile22::Profile22::new(theirs).unwrap(), len)
    });
}
