//! Gathers what the `sampleRecords` option keeps of an attempt.

use super::EdgeSource;
use crate::history::EdgeCount;
use crate::shuffle::{Piece, Segment};
use std::ops::Range;
use std::rc::Rc;

/// A shuffle has a count for every pair of tasks, which would soon outweigh the rest of a history.
const MOST_PRODUCERS: u32 = 32;
const MOST_COUNTS: usize = 256;

/// Adds previews of `rows` until there are `most`.
pub(super) fn add_rows(list: &mut Vec<String>, most: usize, from: &Segment, rows: Range<usize>) {
    // Only the front end that wrote a batch can read it, so it offers its own previews.
    if from.batches(rows.clone()).next().is_some() {
        return;
    }
    for row in rows.take(most.saturating_sub(list.len())) {
        let value = from.values.get(row).preview();
        list.push(match from.keys.len() {
            0 => value,
            _ => format!("[{}, {value}]", from.keys.get(row).preview()),
        });
    }
}

/// Notes which task wrote each piece. A task may read one edge several times, as after coalesce.
pub(super) fn add_fetch(counts: &mut Vec<EdgeCount>, source: &EdgeSource, pieces: &[Piece]) {
    let first = counts.iter().position(|count| count.0 == source.edge).unwrap_or(counts.len());
    for (at, task) in (first..MOST_COUNTS).zip(0..source.producers.min(MOST_PRODUCERS)) {
        if at == counts.len() {
            counts.push(EdgeCount(source.edge, 0));
        }
        let Some(segment) = source.shelf.get(task).and_then(|stored| stored.segment) else {
            continue;
        };
        for piece in pieces.iter().filter(|piece| Rc::ptr_eq(&piece.segment, &segment)) {
            counts[at].1 += piece.records() as u32;
        }
    }
}
