use crate::error::{TaskError, TaskResult};
use crate::record::{Column, Datum};
use std::ops::Range;

/// Appends the words of some lines, which are split at ASCII white space.
pub fn tokenize(lines: &Column, rows: Range<usize>, words: &mut Column) -> TaskResult {
    // One run of text fills the blocks below; short lines would leave them half empty.
    let mut text = Vec::with_capacity(lines.bytes() / lines.len().max(1) * rows.len());
    for line in rows.map(|row| lines.get(row)) {
        let Datum::Text(line) = line else {
            return Err(TaskError::fatal(format!(
                "tokenize needs lines of text, but was given {}",
                line.preview()
            )));
        };
        text.extend_from_slice(line);
        text.push(b' ');
    }
    text.resize(text.len().next_multiple_of(64) + 64, b' ');
    words.push_texts(&text, word_bounds(&text).as_chunks().0);
    Ok(())
}

/// Where each word starts and ends. They are found in a bit mask of 64 bytes at a time, as a
/// branch on each byte would be mispredicted at every word.
fn word_bounds(text: &[u8]) -> Vec<u32> {
    let mut bounds = Vec::with_capacity(text.len() / 2);
    let mut was_in_word = 0;
    for (block, offset) in text.as_chunks::<64>().0.iter().zip((0..).step_by(64)) {
        let in_word = !space_mask(block);
        let mut changes = in_word ^ (in_word << 1 | was_in_word);
        was_in_word = in_word >> 63;
        bounds.extend((0..changes.count_ones()).map(|_| {
            let position = offset + changes.trailing_zeros();
            changes &= changes - 1;
            position
        }));
    }
    bounds
}

/// One bit for each byte that is a space, or from tab to carriage return.
#[inline(always)]
fn space_mask(block: &[u8; 64]) -> u64 {
    const EACH: u64 = 0x0101_0101_0101_0101;
    block.as_chunks().0.iter().rev().fold(0, |mask, eight| {
        let bytes = u64::from_le_bytes(*eight);
        // Adding to seven bits carries into the eighth, and never into the next byte.
        let at_least = |byte: u8| (bytes & (0x7F * EACH)) + u64::from(0x80 - byte) * EACH;
        let within = |first: u8, last: u8| at_least(first) & !at_least(last + 1);
        let spaces = (within(b' ', b' ') | within(b'\t', b'\r')) & !bytes & (0x80 * EACH);
        mask << 8 | (spaces >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}
