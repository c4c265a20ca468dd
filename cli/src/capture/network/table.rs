//! What waits for later packets, in bounded memory.

use std::collections::HashMap;
use std::hash::Hash;

const MOST_ENTRIES: usize = 4_096;
/// Room for several of the longest messages.
const MOST_BYTES: usize = 128 << 20;

pub trait Waiting: Default {
    /// The memory that it holds. One that holds none is forgotten.
    fn size(&self) -> usize;
}

pub struct Table<K, V> {
    /// Each with the count of updates at its last one.
    entries: HashMap<K, (u64, V)>,
    updates: u64,
    size: usize,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::new(), updates: 0, size: 0 }
    }
}

impl<K: Copy + Eq + Hash, V: Waiting> Table<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key).map(|(_, value)| value)
    }

    /// An unknown key starts with the default. Call `excess` afterwards.
    pub fn update<T>(&mut self, key: K, change: impl FnOnce(&mut V) -> T) -> T {
        self.updates += 1;
        let mut is_new = false;
        let (updated, value) = self.entries.entry(key).or_insert_with(|| {
            is_new = true;
            (0, V::default())
        });
        *updated = self.updates;
        self.size -= if is_new { 0 } else { value.size() };
        let outcome = change(value);
        match value.size() {
            0 => drop(self.entries.remove(&key)),
            size => self.size += size,
        }
        outcome
    }

    /// Once a limit is passed, takes out the oldest entries until half of each is free.
    pub fn excess(&mut self) -> Vec<(K, V)> {
        if self.entries.len() <= MOST_ENTRIES && self.size <= MOST_BYTES {
            return Vec::new();
        }
        let mut keys: Vec<_> = self.entries.iter().map(|(key, entry)| (entry.0, *key)).collect();
        keys.sort_unstable_by_key(|&(updated, _)| updated);
        let oldest = keys.into_iter().map_while(|(_, key)| {
            let is_full = self.entries.len() > MOST_ENTRIES / 2 || self.size > MOST_BYTES / 2;
            let (_, value) = is_full.then(|| self.entries.remove(&key))??;
            self.size -= value.size();
            Some((key, value))
        });
        oldest.collect()
    }

    pub fn into_oldest_first(self) -> impl Iterator<Item = (K, V)> {
        let mut entries: Vec<_> = self.entries.into_iter().collect();
        entries.sort_unstable_by_key(|&(_, (updated, _))| updated);
        entries.into_iter().map(|(key, (_, value))| (key, value))
    }
}
