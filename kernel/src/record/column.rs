use super::datum::{self, Datum};
use super::{Encode, Encoder};
use crate::error::Result;
use crate::picked::{Picked, STRIDE};
use std::ops::Range;

/// A sequence of values, each an 8-byte cell. Numbers and short strings live in the cell, so
/// sorting or partitioning moves cells only; anything else is an offset into the heap.
///
/// A cell is a little-endian `f64`, with the unused NaNs given a meaning by their top 16 bits:
/// `0xFFF8 + n` is a string of `n` (up to 6) bytes, and `0xFFFF` a 32-bit heap offset.
#[derive(Clone, Debug, Default)]
pub struct Column {
    pub cells: Vec<Cell>,
    pub heap: Vec<u8>,
}

pub type Cell = [u8; 8];

pub(super) const SHORT_TEXT: u64 = 0xFFF8 << 48;
pub(super) const SHORT_TEXT_BYTES: usize = 6;
pub(super) const IN_HEAP: u64 = 0xFFFF << 48;
/// NaNs differ by platform, and some would read as a string.
pub(super) const NAN: u64 = 0x7FF8 << 48;

impl Column {
    pub fn repeat(number: f64, rows: usize) -> Self {
        Self { cells: vec![number.to_le_bytes(); rows], heap: Vec::new() }
    }

    /// A column of `[key, value]` arrays.
    pub fn zip(keys: &Column, values: &Column) -> Result<Self> {
        let mut pairs = Column::default();
        keys.iter().zip(values.iter()).try_for_each(|pair| pairs.push(pair))?;
        Ok(pairs)
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.cells.len() * size_of::<Cell>() + self.heap.len()
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Datum<'_> {
        let cell = &self.cells[row];
        match u64::from_le_bytes(*cell) {
            word @ ..SHORT_TEXT => Datum::Number(f64::from_bits(word)),
            word @ IN_HEAP.. => datum::read(&self.heap[word as u32 as usize..]),
            _ => Datum::Text(&cell[..usize::from(cell[6] & 7)]),
        }
    }

    /// Each value as a number, or NaN if it is none. It is for loops that have a slow path for those.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.cells.iter().map(|cell| f64::from_le_bytes(*cell))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Datum<'_>> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Appends a value. On an error the column is left as it was.
    #[inline]
    pub fn push(&mut self, value: impl Encode) -> Result<()> {
        Encoder::append(self, &value, false)
    }

    /// Appends a key, in the one spelling that makes equal keys equal bytes.
    #[inline]
    pub fn push_key(&mut self, key: impl Encode) -> Result<()> {
        Encoder::append(self, &key, true)
    }

    #[inline]
    pub fn push_number(&mut self, number: f64) {
        self.push_word(if number.is_nan() { NAN } else { number.to_bits() });
    }

    /// Appends `text[range]`. Seeing past the range lets a short string be read in one load.
    #[inline(always)]
    pub fn push_text(&mut self, text: &[u8], range: Range<usize>) {
        if range.len() > SHORT_TEXT_BYTES {
            let cell = self.add_long_text(text, range);
            self.cells.push(cell);
        } else {
            self.cells.push(short_text(text, range));
        }
    }

    /// Appends many parts of `text`, each given by its start and end.
    pub(crate) fn push_texts(&mut self, text: &[u8], parts: &[[u32; 2]]) {
        for parts in parts.chunks(STRIDE) {
            let first = self.len();
            let range = |&[start, end]: &[u32; 2]| start as usize..end as usize;
            self.cells.extend(parts.iter().map(|part| short_text(text, range(part))));
            for row in Picked::new(parts, |part| range(part).len() > SHORT_TEXT_BYTES).rows() {
                self.cells[first + row] = self.add_long_text(text, range(&parts[row]));
            }
        }
    }

    #[inline(always)]
    fn add_long_text(&mut self, text: &[u8], range: Range<usize>) -> Cell {
        let cell = self.next_heap_cell();
        self.heap.extend_from_slice(&datum::header(datum::TEXT, range.len()));
        append(&mut self.heap, &text[range.start..], range.len());
        cell
    }

    /// Appends a cell for the value that is written to the heap next.
    #[inline]
    pub(super) fn push_heap_cell(&mut self) {
        self.cells.push(self.next_heap_cell());
    }

    #[inline]
    fn next_heap_cell(&self) -> Cell {
        let offset =
            u32::try_from(self.heap.len()).expect("the memory budget keeps a heap under 4 GiB");
        (IN_HEAP | u64::from(offset)).to_le_bytes()
    }

    #[inline]
    fn push_word(&mut self, word: u64) {
        self.cells.push(word.to_le_bytes());
    }

    #[inline]
    pub(super) fn word(&self, row: usize) -> u64 {
        u64::from_le_bytes(self.cells[row])
    }

    /// The encoded bytes that a cell points to, if it points to any.
    #[inline]
    pub(super) fn heap_entry(&self, word: u64) -> Option<&[u8]> {
        (word >= IN_HEAP).then(|| datum::first_encoded(&self.heap[word as u32 as usize..]))
    }

    /// The bytes that tell one value from another, wherever it is stored.
    pub fn identity(&self, row: usize) -> &[u8] {
        self.heap_entry(self.word(row)).unwrap_or(&self.cells[row])
    }

    #[inline]
    pub fn push_from(&mut self, other: &Column, row: usize) {
        let word = other.word(row);
        match other.heap_entry(word) {
            Some(entry) => self.push_entry(&other.heap[word as u32 as usize..], entry.len()),
            None => self.push_word(word),
        }
    }

    /// Appends the encoded value that takes the first `len` bytes of `heap`.
    #[inline(always)]
    pub(super) fn push_entry(&mut self, heap: &[u8], len: usize) {
        self.push_heap_cell();
        append(&mut self.heap, heap, len);
    }

    /// Appends all of `other`, with its heap in one piece.
    pub fn append(&mut self, other: &Column) {
        let first = self.len();
        let shift = u64::from_le_bytes(self.next_heap_cell()) - IN_HEAP;
        self.cells.extend_from_slice(&other.cells);
        self.heap.extend_from_slice(&other.heap);
        if shift > 0 {
            for cell in &mut self.cells[first..] {
                let word = u64::from_le_bytes(*cell);
                *cell = (word + if word >= IN_HEAP { shift } else { 0 }).to_le_bytes();
            }
        }
    }

    pub fn extend_from(&mut self, other: &Column, rows: Range<usize>) {
        if other.heap.is_empty() {
            return self.cells.extend_from_slice(&other.cells[rows]);
        }
        self.cells.reserve(rows.len());
        self.heap.reserve(other.heap.len() / other.len().max(1) * rows.len());
        for row in rows {
            self.push_from(other, row);
        }
    }

    /// Moves each row to `destinations[row]`, which must be a permutation.
    pub fn scatter(&mut self, destinations: &[u32]) {
        let mut moved = vec![Cell::default(); self.len()];
        for (cell, &destination) in self.cells.iter().zip(destinations) {
            moved[destination as usize] = *cell;
        }
        self.cells = moved;
    }

    /// Keeps the given rows, in the given order.
    pub fn gather(&mut self, rows: &[u32]) {
        self.cells = rows.iter().map(|&row| self.cells[row as usize]).collect();
    }

    /// Grows a large column by a quarter, where a `Vec` would double. wasm has 4 GiB and never
    /// gives any back, so doubling could exhaust it with data that the budget allows.
    pub(crate) fn make_room(&mut self, bytes: usize) {
        fn grow<T>(items: &mut Vec<T>, more: usize) {
            if size_of_val(&**items) >= 1 << 25 && items.capacity() - items.len() < more {
                items.reserve_exact(more.max(items.len() / 4));
            }
        }
        grow(&mut self.cells, bytes / size_of::<Cell>());
        grow(&mut self.heap, bytes);
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.heap.clear();
    }

    pub fn shrink_to_fit(&mut self) {
        self.cells.shrink_to_fit();
        self.heap.shrink_to_fit();
    }

    /// The cells and the heap, as front ends exchange them.
    pub fn as_bytes(&self) -> (&[u8], &[u8]) {
        (self.cells.as_flattened(), &self.heap)
    }
}

/// The cell of a string that fits one. For a longer string it means nothing.
#[inline(always)]
fn short_text(text: &[u8], range: Range<usize>) -> Cell {
    let len = range.len() % 8;
    let bytes = match text[range.start..].first_chunk() {
        Some(chunk) => u64::from_le_bytes(*chunk) & !(u64::MAX << (8 * len)),
        None => text[range].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    (SHORT_TEXT | (len as u64) << 48 | bytes).to_le_bytes()
}

/// Appends the first `len` bytes of `source`. In wasm a copy of unknown length is a call out of the
/// module, which costs more than the rest of a short key's handling; one of fixed length is not.
#[inline(always)]
fn append(heap: &mut Vec<u8>, source: &[u8], len: usize) {
    match source.first_chunk::<32>() {
        Some(chunk) if len <= chunk.len() => {
            let end = heap.len() + len;
            heap.extend_from_slice(chunk);
            heap.truncate(end);
        }
        _ => heap.extend_from_slice(&source[..len]),
    }
}
