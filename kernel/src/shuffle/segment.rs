use super::Lease;
use crate::record::{Column, Datum};
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::rc::Rc;

/// What one attempt wrote to one output, in partition order. It never changes, so readers share it.
pub struct Segment {
    /// Empty if the records are not pairs.
    pub keys: Column,
    pub values: Column,
    /// Only the partitions that have rows, so that memory follows data and not task counts.
    pub partitions: Vec<(u32, Range<u32>)>,
    pub lease: Lease,
}

/// The rows of one segment that belong to one partition.
#[derive(Clone)]
pub struct Piece {
    pub segment: Rc<Segment>,
    pub rows: Range<usize>,
}

/// Records that a front end has serialised itself, as Python does, stored as one value. The bytes
/// start with how many there are, so that counters and modelled time still follow records.
#[derive(Clone, Copy)]
pub struct Batch<'a>(pub &'a [u8]);

impl<'a> Batch<'a> {
    /// No codec gives a value this tag.
    const TAG: u8 = u8::MAX;

    pub fn of(value: Datum<'a>) -> Option<Self> {
        if let Datum::Opaque(Self::TAG, bytes) = value { Some(Self(bytes)) } else { None }
    }

    pub fn datum(self) -> Datum<'a> {
        Datum::Opaque(Self::TAG, self.0)
    }

    pub fn records(self) -> usize {
        self.0.first_chunk().map_or(0, |count| u32::from_le_bytes(*count) as usize)
    }
}

impl Segment {
    /// The batches in these rows. A segment holds only batches, or none.
    pub fn batches(&self, rows: Range<usize>) -> impl Iterator<Item = Batch<'_>> {
        rows.map_while(|row| Batch::of(self.values.get(row)))
    }

    pub fn records(&self, rows: Range<usize>) -> usize {
        let batched = self.batches(rows.clone()).map(Batch::records).reduce(|sum, more| sum + more);
        batched.unwrap_or(rows.len())
    }

    /// Tells whether a task that ran again wrote the same records to the same partitions.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        for (partition, rows) in &self.partitions {
            hasher.write_u32(*partition);
            hasher.write_u32(rows.end);
        }
        for column in [&self.keys, &self.values] {
            (0..column.len()).for_each(|row| hasher.write(column.identity(row)));
        }
        hasher.finish()
    }
}

impl Piece {
    pub fn records(&self) -> usize {
        self.segment.records(self.rows.clone())
    }

    /// Up to `len` rows of `pieces`, from row `start` of them all.
    pub fn window(pieces: &[Piece], mut start: usize, mut len: usize) -> Vec<Piece> {
        let mut window = Vec::new();
        for piece in pieces {
            let skipped = start.min(piece.rows.len());
            let taken = len.min(piece.rows.len() - skipped);
            (start, len) = (start - skipped, len - taken);
            let first = piece.rows.start + skipped;
            window.extend(
                (taken > 0)
                    .then(|| Piece { segment: piece.segment.clone(), rows: first..first + taken }),
            );
            if len == 0 {
                break;
            }
        }
        window
    }
}
