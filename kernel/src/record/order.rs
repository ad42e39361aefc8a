use super::datum::{SOME, each_utf16_unit};
use super::{Column, Datum};
use crate::sort::{Ranked, sort_ranked};
use std::cmp::Ordering;
use std::hint::select_unpredictable;

/// How an edge sorts keys. The systems differ only in strings. None of them mixes types in one
/// edge; here null < booleans < numbers (NaN last) < bigints < strings < arrays < objects.
///
/// Rust stores one integer type as numbers and as bigints, so in its orders the negative bigints
/// come before the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeyOrder {
    /// By UTF-8 byte, which is by code point: Tez and Python.
    #[default]
    Utf8,
    /// By UTF-16 unit: Spark and JavaScript.
    Utf16,
    RustUtf8,
    RustUtf16,
}

/// Ends a string or a list. It is below any byte that could come in its place.
const END: u8 = 0;

impl KeyOrder {
    pub fn compare(self, a: Datum, b: Datum) -> Ordering {
        if let (Datum::Number(a), Datum::Number(b)) = (a, b) {
            return number_rank(a).cmp(&number_rank(b));
        }
        let mut both = Vec::with_capacity(128);
        self.spell(a, &mut both);
        let middle = both.len();
        self.spell(b, &mut both);
        both[..middle].cmp(&both[middle..])
    }

    /// The rows of `keys` in sorted order. Equal keys keep their order.
    pub fn sort(self, keys: &Column, descending: bool) -> Vec<u32> {
        let flip = if descending { u64::MAX } else { 0 };
        let spelt = Spelt::new(self, keys, are_numbers(keys));
        let mut rows: Vec<Ranked> =
            (0..keys.len() as u32).map(|row| Ranked { rank: 0, row }).collect();
        // Rows that tie on one word are sorted by the next, so a shared prefix is read only once.
        let mut unsorted = vec![(0..rows.len(), 0)];
        while let Some((range, depth)) = unsorted.pop() {
            let mut start = range.start;
            let run = &mut rows[range];
            run.iter_mut().for_each(|ranked| ranked.rank = spelt.word(ranked.row, depth) ^ flip);
            sort_ranked(run);
            for tied in run.chunk_by(|a, b| { a.rank } == { b.rank }) {
                if tied.len() > 1 && spelt.goes_past(tied[0].row, depth) {
                    unsorted.push((start..start + tied.len(), depth + 1));
                }
                start += tied.len();
            }
        }
        rows.iter().map(|ranked| ranked.row).collect()
    }

    /// Appends bytes that sort as the key does. No key's bytes are the start of another's.
    fn spell(self, key: Datum, out: &mut Vec<u8>) {
        match key {
            Datum::Null => out.push(1),
            Datum::Bool(value) => out.push(3 + u8::from(value)),
            Datum::Number(number) => {
                out.push(6);
                out.extend_from_slice(&number_rank(number).to_be_bytes());
            }
            // Like a bigint, a `Some` around null is greater if it is longer.
            Datum::BigInt(digits) | Datum::Opaque(SOME, digits) => {
                let (tag, flip) = match digits.first() {
                    Some(b'S') => (2, 0),
                    Some(b'-') if matches!(self, Self::RustUtf8 | Self::RustUtf16) => (5, u8::MAX),
                    Some(b'-') => (7, u8::MAX),
                    _ => (8, 0),
                };
                out.push(tag);
                let start = out.len();
                out.extend_from_slice(&(digits.len() as u32).to_be_bytes());
                out.extend_from_slice(digits);
                out[start..].iter_mut().for_each(|byte| *byte ^= flip);
            }
            Datum::Text(text) => {
                out.push(9);
                self.spell_text(text, out);
                out.push(END);
            }
            Datum::Array(mut items) | Datum::Object(mut items) => {
                out.push(10 + u8::from(matches!(key, Datum::Object(_))));
                while let Some(item) = items.pop() {
                    self.spell(item, out);
                }
                out.push(END);
            }
            Datum::Undefined | Datum::Bytes(_) | Datum::Opaque(..) => out.push(12),
        }
    }

    #[inline]
    fn spell_text(self, text: &[u8], out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(text);
        // In UTF-16, characters beyond U+FFFF fall among the surrogates, before U+E000.
        if matches!(self, Self::Utf16 | Self::RustUtf16) && !text.is_ascii() {
            out.truncate(start);
            each_utf16_unit(text, |unit| {
                let [high, middle, low] = [unit >> 12, unit >> 6 & 63, unit & 63].map(|n| n as u8);
                match unit {
                    ..0x80 => out.push(unit as u8),
                    _ => out.extend_from_slice(&[0x80 | high, middle, low]),
                }
            });
        }
        // This leaves zero free for `END`. UTF-8 has no 0xFF to overflow.
        out[start..].iter_mut().for_each(|byte| *byte = byte.wrapping_add(1));
    }
}

/// Where a range partitioner's partitions end. They are spelt once, for all the tasks that use them.
pub struct Bounds {
    keys: Column,
    order: KeyOrder,
    spelt: Spelt,
    as_numbers: Option<Spelt>,
}

impl Bounds {
    /// `keys` are sorted by `order`.
    pub fn new(keys: Column, order: KeyOrder) -> Self {
        let spelt = Spelt::new(order, &keys, false);
        let as_numbers = are_numbers(&keys).then(|| Spelt::new(order, &keys, true));
        Self { keys, order, spelt, as_numbers }
    }

    pub fn keys(&self) -> &Column {
        &self.keys
    }

    /// For each key, how many of the bounds are below it.
    pub fn count_below(&self, keys: &Column) -> Vec<u32> {
        let as_numbers = self.as_numbers.as_ref().filter(|_| are_numbers(keys));
        let bounds = as_numbers.unwrap_or(&self.spelt);
        let spelt = Spelt::new(self.order, keys, as_numbers.is_some());
        let mut counts = vec![0; keys.len()];
        for (key, below) in (0..).zip(&mut counts) {
            // Which half a key is in is a coin toss to a branch predictor, so it is only added.
            let mut candidates = self.keys.len() as u32 + 1;
            while candidates > 1 {
                let half = candidates / 2;
                let (bound, mut depth) = (*below + half - 1, 0);
                while bounds.word(bound, depth) == spelt.word(key, depth)
                    && spelt.goes_past(key, depth)
                {
                    depth += 1;
                }
                let is_below = bounds.word(bound, depth) < spelt.word(key, depth);
                *below += select_unpredictable(is_below, half, 0);
                candidates -= half;
            }
        }
        counts
    }
}

/// A column's keys as words that sort as the keys do.
struct Spelt {
    /// Each key's bytes, and zeros to the end of its last word.
    words: Vec<u64>,
    /// Each key's first word, and after them the end of the last. Numbers alone take a word each,
    /// and leave it empty.
    starts: Vec<u32>,
}

impl Spelt {
    #[inline(never)]
    fn new(order: KeyOrder, keys: &Column, as_numbers: bool) -> Self {
        if as_numbers {
            return Self { words: keys.numbers().map(number_rank).collect(), starts: Vec::new() };
        }
        let (mut bytes, mut starts) = (Vec::with_capacity(keys.bytes()), vec![0]);
        for key in keys.iter() {
            order.spell(key, &mut bytes);
            let words = bytes.len().div_ceil(8);
            bytes.extend_from_slice(&[0; 8]);
            bytes.truncate(words * 8);
            starts.push(words as u32);
        }
        // wasm has no instruction to swap bytes, so it is done once and not at each use.
        let words = bytes.as_chunks().0.iter().map(|&word| u64::from_be_bytes(word)).collect();
        Self { words, starts }
    }

    /// Keys that agree in their words so far all have another, or none has.
    #[inline(always)]
    fn word(&self, row: u32, depth: u32) -> u64 {
        let first = self.starts.get(row as usize).map_or(row, |&start| start);
        self.words[(first + depth) as usize]
    }

    #[inline(always)]
    fn goes_past(&self, row: u32, depth: u32) -> bool {
        let row = row as usize;
        !self.starts.is_empty() && self.starts[row] + depth + 1 < self.starts[row + 1]
    }
}

fn are_numbers(keys: &Column) -> bool {
    // With no early way out, the loop is vectorised.
    keys.numbers().fold(true, |all, number| all & !number.is_nan())
}

/// Bits that order as the numbers do. Stored NaNs are positive, so they come last.
#[inline]
fn number_rank(number: f64) -> u64 {
    let bits = number.to_bits();
    if bits >> 63 == 0 { bits | 1 << 63 } else { bits.wrapping_neg() }
}
