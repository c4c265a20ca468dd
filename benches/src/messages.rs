//! The buffers that a case goes round, the same for the library and for its peers.

/// As `native/cases.hpp` declares it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slice {
    data: *mut u8,
    len: usize,
}

pub struct Messages {
    _memory: Vec<u8>,
    pub slices: Vec<Slice>,
}

impl Messages {
    /// Each message starts `misalignment` bytes into a cache line.
    pub fn new(lens: &[usize], misalignment: usize) -> Self {
        let room = |len: usize| (len + misalignment).next_multiple_of(64);
        let mut memory = vec![0; 64 + lens.iter().map(|&len| room(len)).sum::<usize>()];
        fastrand::Rng::with_seed(1).fill(&mut memory);
        let (start, mut offset) =
            (memory.as_mut_ptr(), memory.as_ptr().align_offset(64) + misalignment);
        let slices = lens.iter().map(|&len| {
            offset += room(len);
            Slice { data: start.wrapping_add(offset - room(len)), len }
        });
        Self { slices: slices.collect(), _memory: memory }
    }

    /// Up to 16 KiB of aligned messages of one length, which stay in the nearest cache.
    pub fn hot(len: usize) -> Self {
        Self::new(&vec![len; (16_384 / len).clamp(1, 240)], 0)
    }

    /// Makes `calls` calls, round and round. `visit` also learns when a round starts.
    #[inline(always)]
    pub fn cycle(&mut self, mut calls: u64, mut visit: impl FnMut(&mut [u8], bool)) {
        while calls > 0 {
            for (index, slice) in self.slices.iter().enumerate().take(calls as usize) {
                // SAFETY: the slices lie apart in `_memory`, which is borrowed exclusively.
                visit(unsafe { std::slice::from_raw_parts_mut(slice.data, slice.len) }, index == 0);
            }
            calls = calls.saturating_sub(self.slices.len() as u64);
        }
    }
}
