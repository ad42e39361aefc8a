use super::Piece;
use crate::error::{TaskError, TaskResult};
use crate::record::{Column, KeyOrder, KeyTable};
use std::ops::Range;

/// The records of one or more inputs ("sides"), brought together by key.
pub struct Groups {
    pub keys: Column,
    pub sides: Vec<Runs>,
}

/// One side's values, in the order of the keys and then of arrival.
pub struct Runs {
    pub values: Column,
    /// Where each key's values end.
    pub ends: Vec<u32>,
}

impl Runs {
    pub fn rows(&self, group: usize) -> Range<usize> {
        group.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
            ..self.ends[group] as usize
    }
}

impl Groups {
    /// Keys come sorted by `order`, or without one as they are first met.
    pub fn new(sides: &[Vec<Piece>], order: Option<KeyOrder>) -> Self {
        let (keys, ids) = Self::number_keys(sides, order);
        let sides =
            sides.iter().zip(ids).map(|(pieces, ids)| Runs::new(pieces, ids, keys.len())).collect();
        Groups { keys, sides }
    }

    /// The distinct keys, and for each side the position among them of each record's key.
    pub fn number_keys(sides: &[Vec<Piece>], order: Option<KeyOrder>) -> (Column, Vec<Vec<u32>>) {
        let mut table = KeyTable::default();
        let mut intern = |pieces: &Vec<Piece>| {
            let rows = pieces.iter().map(|piece| piece.rows.len()).sum();
            let mut ids = Vec::with_capacity(rows);
            // The table works in strides, so crumbs from many producers are gathered first.
            if rows < 16 * pieces.len() {
                table.intern(&concat(pieces, |piece| &piece.segment.keys), 0..rows, &mut ids);
            } else {
                for Piece { segment, rows } in pieces {
                    table.intern(&segment.keys, rows.clone(), &mut ids);
                }
            }
            ids
        };
        let mut ids: Vec<Vec<u32>> = sides.iter().map(&mut intern).collect();
        let mut keys = table.into_keys();
        if let Some(order) = order {
            let sorted = order.sort(&keys, false);
            keys.gather(&sorted);
            let mut positions = vec![0; sorted.len()];
            (0..).zip(&sorted).for_each(|(position, &id)| positions[id as usize] = position);
            ids.iter_mut().flatten().for_each(|id| *id = positions[*id as usize]);
        }
        (keys, ids)
    }
}

impl Runs {
    /// Arranges the values of `pieces` by the `ids` of their keys.
    pub fn new(pieces: &[Piece], mut ids: Vec<u32>, groups: usize) -> Self {
        let mut values = concat(pieces, |piece| &piece.segment.values);
        let ends = bucket(&mut ids, groups);
        values.scatter(&ids);
        Runs { values, ends }
    }
}

/// Grouping and sorting need room beside the data, which the budget does not count. This refuses
/// an input for which that room might not be found in wasm's 4 GiB.
pub fn check_working_room(pieces: &[Piece]) -> TaskResult {
    const MOST_BYTES: f64 = (1u64 << 31) as f64;
    const BYTES_PER_RECORD: f64 = 48.0;
    let (mut records, mut bytes) = (0.0, 0.0);
    for Piece { segment, rows } in pieces {
        records += rows.len() as f64;
        bytes +=
            segment.lease.bytes() as f64 * rows.len() as f64 / segment.values.len().max(1) as f64;
    }
    if records * BYTES_PER_RECORD + 3.0 * bytes <= MOST_BYTES {
        return Ok(());
    }
    Err(TaskError::fatal(format!(
        "{} records are too many for one task to group or sort in memory; use more partitions, or a combiner",
        records as u64
    )))
}

/// The keys or the values of `pieces`, end to end.
pub fn concat(pieces: &[Piece], column: fn(&Piece) -> &Column) -> Column {
    let mut all = Column::default();
    all.cells.reserve_exact(pieces.iter().map(|piece| piece.rows.len()).sum());
    pieces.iter().for_each(|piece| all.extend_from(column(piece), piece.rows.clone()));
    all
}

/// A stable counting sort. Replaces each row's bucket with its place, and gives the buckets' ends.
pub(super) fn bucket(rows: &mut [u32], buckets: usize) -> Vec<u32> {
    let mut next = vec![0u32; buckets];
    rows.iter().for_each(|&bucket| next[bucket as usize] += 1);
    let mut total = 0;
    for start in &mut next {
        total += std::mem::replace(start, total);
    }
    for row in rows {
        let place = &mut next[*row as usize];
        *row = *place;
        *place += 1;
    }
    next
}
