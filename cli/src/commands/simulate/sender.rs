//! The node that sends one ID: signals, protected by the library's bus.

use super::random::Random;
use super::signals::Signals;
use crate::channel_file::Channel;
use nros_safety::bus::{Bus, Slot, TableRef};
use std::mem::MaybeUninit;

const CAN_FD_LENS: [usize; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64];

pub struct Sender<'a> {
    id: u32,
    table: TableRef<'a>,
    /// Borrows `slots`, which a reboot lends to its successor.
    bus: Option<Bus<'a>>,
    slots: *mut [MaybeUninit<Slot>],
    signals: Signals,
    random: Random,
    padded_len: usize,
}

impl<'a> Sender<'a> {
    /// The table holds just these groups. The error says why CAN cannot carry them.
    pub fn new(
        groups: &[&Channel],
        table: TableRef<'a>,
        mut random: Random,
    ) -> Result<Self, String> {
        let (first, format) = (groups[0], groups[0].format());
        let lens = match format.frame_len {
            0 => {
                let allowed = format.placement.min_len as usize..=first.len();
                CAN_FD_LENS.into_iter().rfind(|len| allowed.contains(len)).map(|len| (len, len))
            }
            _ => [format.padded_len, format.frame_len]
                .into_iter()
                .find(|&len| CAN_FD_LENS.contains(&len.into()))
                .map(|len| (first.len(), len.into())),
        };
        let (len, padded_len) = lens.ok_or("no CAN FD frame has one of its lengths")?;
        let slots = Box::leak(Box::new_uninit_slice(table.slot_count()));
        let signals = Signals::new(&[], &mut random);
        let mut sender =
            Self { id: first.options.id, table, bus: None, slots, signals, random, padded_len };
        sender.signals = Signals::new(&sender.free_bytes(len)?, &mut sender.random);
        sender.reboot();
        Ok(sender)
    }

    /// Protecting leaves a free byte as it is, whatever it holds.
    fn free_bytes(&mut self, len: usize) -> Result<Vec<bool>, String> {
        let (id, mut is_free) = (self.id, vec![true; len]);
        let bus = self.reboot();
        for fill in [0, 0xff, 0x55, 0xaa] {
            let mut frame = vec![fill; len];
            bus.protect(id, &mut frame).map_err(|error| error.meaning().to_string())?;
            is_free.iter_mut().zip(frame).for_each(|(is_free, byte)| *is_free &= byte == fill);
        }
        Ok(is_free)
    }

    /// Starts the counters over.
    pub fn reboot(&mut self) -> &mut Bus<'a> {
        self.bus = None;
        // SAFETY: the slots are never freed, and the only bus that borrowed them is gone.
        let slots = unsafe { &mut *self.slots };
        self.bus.insert(Bus::start(self.table, slots, 0).expect("the table has its slots"))
    }

    pub fn next(&mut self) -> Vec<u8> {
        let mut frame = self.signals.next(&mut self.random);
        let bus = self.bus.as_mut().expect("a sender has started");
        bus.protect(self.id, &mut frame).expect("a frame of this length was protected before");
        frame.resize(self.padded_len, 0);
        frame
    }
}
