use super::Column;
use super::column::{Cell, IN_HEAP};
use super::datum::first_encoded;
use crate::picked::{Picked, STRIDE};
use std::hint::select_unpredictable;
use std::ops::Range;

/// Numbers distinct keys in the order they are first seen, so its hash never shows in a result.
///
/// Slots hold only ids, which keeps the part that is visited at random small enough for a cache.
/// In wasm, general hash tables and `memcmp` go a byte at a time; this goes eight at a time.
#[derive(Default)]
pub struct KeyTable {
    /// An id plus one; zero marks a free slot.
    slots: Vec<u32>,
    /// By what a slot holds: the key's cell, or for a key in the heap, its hash marked as such.
    words: Vec<u64>,
    keys: Column,
}

impl KeyTable {
    /// Appends the id of each key in `rows` to `ids`.
    #[inline(never)]
    pub fn intern(&mut self, keys: &Column, rows: Range<usize>, ids: &mut Vec<u32>) {
        let first = ids.len();
        ids.resize(first + rows.len(), 0);
        for (cells, ids) in keys.cells[rows].chunks(STRIDE).zip(ids[first..].chunks_mut(STRIDE)) {
            self.reserve(cells.len());
            self.intern_stride(cells, &keys.heap, ids);
        }
    }

    /// Whether a key is long, and whether it is new, are coin tosses to a branch predictor. So
    /// each kind of work has a loop of its own, and the look-up that most keys need has no branch.
    #[inline(always)]
    fn intern_stride(&mut self, cells: &[Cell], heap: &[u8], ids: &mut [u32]) {
        let mut words = [0; STRIDE];
        words.iter_mut().zip(cells).for_each(|(word, cell)| *word = u64::from_le_bytes(*cell));
        let words = &mut words[..cells.len()];
        let from_entry = |row: usize| &heap[u64::from_le_bytes(cells[row]) as u32 as usize..];
        let long = Picked::new(if heap.is_empty() { &[] } else { words }, |&word| word >= IN_HEAP);
        for row in long.rows() {
            words[row] = IN_HEAP | hash_bytes(first_encoded(from_entry(row))) >> 16;
        }

        for (id, &word) in ids.iter_mut().zip(&*words) {
            let occupant = self.slots[home(word, self.slots.len())];
            *id = select_unpredictable(
                self.words[occupant as usize] == word,
                occupant.wrapping_sub(1),
                UNKNOWN,
            );
        }
        for row in long.rows() {
            if ids[row] != UNKNOWN && !self.is_entry(ids[row], from_entry(row)) {
                ids[row] = UNKNOWN;
            }
        }

        for row in Picked::new(ids, |&id| id == UNKNOWN).rows() {
            let word = words[row];
            ids[row] = self
                .find(word, |id| word < IN_HEAP || self.is_entry(id, from_entry(row)))
                .unwrap_or_else(|slot| {
                    match word {
                        IN_HEAP.. => self
                            .keys
                            .push_entry(from_entry(row), first_encoded(from_entry(row)).len()),
                        _ => self.keys.cells.push(cells[row]),
                    }
                    self.words.push(word);
                    self.slots[slot] = self.keys.len() as u32;
                    self.keys.len() as u32 - 1
                });
        }
    }

    /// Whether a key that is in the heap is the one at the start of `heap`.
    #[inline(always)]
    fn is_entry(&self, id: u32, heap: &[u8]) -> bool {
        starts_with(
            &self.keys.heap[self.keys.word(id as usize) as u32 as usize..],
            first_encoded(heap),
        )
    }

    /// The key's id, or else the free slot where it belongs.
    #[inline(always)]
    fn find(&self, word: u64, is_same: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mut slot = home(word, self.slots.len());
        loop {
            match self.slots[slot] {
                0 => return Err(slot),
                occupant if self.words[occupant as usize] == word && is_same(occupant - 1) => {
                    return Ok(occupant - 1);
                }
                _ => slot = (slot + 1) & (self.slots.len() - 1),
            }
        }
    }

    /// Keeps the table at most three eighths full, so that few look-ups meet another key.
    fn reserve(&mut self, more: usize) {
        self.words.resize(self.keys.len() + 1, 0);
        let needed = (self.keys.len() + more) * 8 / 3 + 1;
        if needed <= self.slots.len() {
            return;
        }
        // A small table grows fourfold, as filling it again costs more than its memory.
        let len = needed.next_power_of_two().max((self.slots.len() * 4).min(1 << 18));
        let mut slots = vec![0; len];
        for (&word, id_plus_one) in self.words[1..].iter().zip(1..) {
            let mut slot = home(word, len);
            while slots[slot] != 0 {
                slot = (slot + 1) & (len - 1);
            }
            slots[slot] = id_plus_one;
        }
        self.slots = slots;
    }

    pub fn bytes(&self) -> usize {
        self.keys.bytes() + size_of_val(&*self.slots) + size_of_val(&*self.words)
    }

    /// The distinct keys, by id.
    pub fn into_keys(self) -> Column {
        self.keys
    }
}

/// What a free slot gives when one is taken from it.
const UNKNOWN: u32 = u32::MAX;

#[inline(always)]
fn mix(word: u64) -> u64 {
    (word ^ word >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

#[inline(always)]
fn home(word: u64, slots: usize) -> usize {
    (mix(word) >> 32) as usize >> (32 - slots.trailing_zeros())
}

#[inline(always)]
fn hash_bytes(bytes: &[u8]) -> u64 {
    let Some(last) = bytes.last_chunk() else {
        return mix(bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    };
    let step = |hash: u64, chunk: &[u8; 8]| mix(hash.rotate_left(32) ^ u64::from_le_bytes(*chunk));
    step(bytes[..bytes.len() - 1].as_chunks().0.iter().fold(0, step), last)
}

#[inline(always)]
fn starts_with(bytes: &[u8], prefix: &[u8]) -> bool {
    let Some(bytes) = bytes.get(..prefix.len()) else { return false };
    let differs = |a: &[u8; 8], b: &[u8; 8]| u64::from_le_bytes(*a) != u64::from_le_bytes(*b);
    match (bytes.last_chunk(), prefix.last_chunk()) {
        (Some(a), Some(b)) => {
            let mut chunks = bytes.as_chunks().0.iter().zip(prefix.as_chunks().0);
            !differs(a, b) && !chunks.any(|(a, b)| differs(a, b))
        }
        _ => bytes == prefix,
    }
}
