//! Every path that this processor can run, against the `crc` crate.
#![allow(unsafe_code)]

use super::*;
use std::{boxed::Box, vec::Vec};

pub(super) struct Path {
    name: &'static str,
    run: Box<dyn Fn(&Covered) -> u64>,
}

impl Path {
    pub(super) fn new(name: &'static str, run: impl Fn(&Covered) -> u64 + 'static) -> Self {
        Self { name, run: Box::new(run) }
    }
}

/// Checks all paths of one coverage.
struct Checker {
    paths: Vec<Path>,
    short: fn(&Covered) -> u64,
    oracle: crc::Crc<u64>,
    fixed_lens: [usize; 3],
    random: fastrand::Rng,
}

impl Checker {
    fn new<C: Coverage>(check_value: u64) -> Self {
        let Parameters { width, polynomial, init, reflected, xor_out } = C::Crc::PARAMETERS;
        let oracle = crc::Crc::<u64>::new(Box::leak(Box::new(crc::Algorithm {
            width: width as u8,
            poly: polynomial,
            init,
            refin: reflected,
            refout: reflected,
            xorout: xor_out,
            check: check_value,
            residue: 0,
        })));
        assert_eq!(oracle.checksum(b"123456789"), check_value);

        let mut paths = vector::kernels::<C>();
        paths.push(Path::new("portable", portable::checksum::<C>));
        paths.push(Path::new("chosen", checksum::<C>));
        std::println!("paths: {:?}", paths.iter().map(|path| path.name).collect::<Vec<_>>());
        let fixed_lens = [C::LEAD_LEN, C::HEADER_LEN, C::TRAILER_LEN];
        Self {
            paths,
            short: portable::short_checksum::<C>,
            oracle,
            fixed_lens,
            random: fastrand::Rng::with_seed(check_value),
        }
    }

    fn check(&mut self, prefix: &[u8], payload: &[u8]) {
        let mut covered = Covered { prefix, payload, ..Covered::default() };
        self.random.fill(&mut covered.lead);
        self.random.fill(&mut covered.header);
        self.random.fill(&mut covered.trailer);

        let [lead, header, trailer] = self.fixed_lens;
        let mut digest = self.oracle.digest();
        for part in [
            &covered.lead[..lead],
            prefix,
            &covered.header[..header],
            payload,
            &covered.trailer[..trailer],
        ] {
            digest.update(part);
        }
        let expected = digest.finalize();
        if payload.len() <= 8 {
            assert_eq!((self.short)(&covered), expected, "unrolled, {} bytes", payload.len());
        }
        for path in &self.paths {
            let (name, lens) = (path.name, (prefix.len(), payload.len()));
            assert_eq!(
                (path.run)(&covered),
                expected,
                "{name}, {lens:?} at {:p}",
                payload.as_ptr()
            );
        }
    }

    fn check_everything(mut self) {
        let mut bytes = std::vec![0; (1 << 20) + 100];
        self.random.fill(&mut bytes);
        for len in 0..=1100 {
            for alignment in 0..64 {
                self.check(&[], &bytes[alignment..][..len]);
            }
        }
        for len in (0..=200).chain([511, 1100]) {
            for split in 0..=len {
                let (prefix, payload) = bytes[len..][..len].split_at(split);
                self.check(prefix, payload);
            }
        }
        for len in [4095, 4096, 4097, 65_535, 65_536, 100_003, 1 << 20] {
            self.check(&bytes[..len % 977], &bytes[len % 61..][..len]);
        }
        #[cfg(feature = "std")]
        {
            let page = page_between_holes();
            self.random.fill(page);
            for len in 0..=1100 {
                let (first, last) = (&page[..len], &page[page.len() - len..]);
                self.check(first, last);
                self.check(last, first);
            }
        }
    }
}

/// Memory with an inaccessible page on each side.
#[cfg(feature = "std")]
fn page_between_holes() -> &'static mut [u8] {
    // SAFETY: a fresh anonymous mapping, never unmapped, of which only the middle page is lent.
    unsafe {
        let len = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let mapping = libc::mmap(core::ptr::null_mut(), 3 * len, libc::PROT_NONE, flags, -1, 0);
        assert_ne!(mapping, libc::MAP_FAILED);
        assert_eq!(libc::mprotect(mapping.add(len), len, libc::PROT_READ | libc::PROT_WRITE), 0);
        core::slice::from_raw_parts_mut(mapping.add(len).cast(), len)
    }
}

macro_rules! agrees_with_the_crc_crate {
    ($($name:ident: $crc:ty, $check:literal, $lead:literal, $header:literal, $trailer:literal;)*) => {$(
        #[test]
        fn $name() {
            struct Shape;
            impl Coverage for Shape {
                type Crc = $crc;
                const LEAD_LEN: usize = $lead;
                const HEADER_LEN: usize = $header;
                const TRAILER_LEN: usize = $trailer;
            }
            Checker::new::<Shape>($check).check_everything();
        }
    )*};
}

agrees_with_the_crc_crate! {
    crc8_after_a_data_id: Crc8, 0x37, 1, 0, 0;
    crc8h2f_before_a_data_id: Crc8H2f, 0xdf, 0, 0, 1;
    crc16_with_a_full_header: Crc16, 0x29b1, 0, 16, 0;
    crc16_before_a_data_id: Crc16, 0x29b1, 0, 3, 2;
    crc32_alone: Crc32, 0xcbf4_3926, 0, 0, 0;
    crc32p4_with_a_header: Crc32P4, 0x1697_d06a, 0, 12, 0;
    crc64_with_every_part: Crc64, 0x995d_c9bb_df19_39fa, 2, 16, 2;
}
