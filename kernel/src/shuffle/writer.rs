use super::group::bucket;
use super::{Batch, Combiner, Lease, Placement, Segment};
use crate::error::{Result, TaskError, TaskResult};
use crate::record::{Column, Encode, KeyTable};
use crate::sort::order_by;
use std::ops::Range;

/// Records move between languages, and into combiners, this many at a time.
pub const BATCH_ROWS: usize = 4096;
/// Large records are counted against the budget before a batch of them has gathered.
const UNCOUNTED_BYTES: usize = 1 << 16;

/// Collects what one attempt writes to one output.
pub struct Writer {
    keys: Column,
    values: Column,
    /// With a combiner, `keys` and `values` hold only the batch it has not seen yet.
    combining: Option<(KeyTable, Box<dyn Combiner>)>,
    ids: Vec<u32>,
    /// Records beyond the rows: those that the combiner has taken, and the rest of each batch.
    combined: usize,
    /// The size of `keys` and `values` at which to flush next.
    flush_at: usize,
    lease: Lease,
    /// A failed batch has lost records, so the attempt fails even if its processor carries on.
    failure: Option<TaskError>,
}

impl Writer {
    pub fn new(lease: Lease, combiner: Option<Box<dyn Combiner>>) -> Self {
        Self {
            keys: Column::default(),
            values: Column::default(),
            combining: combiner.map(|combiner| (KeyTable::default(), combiner)),
            ids: Vec::new(),
            combined: 0,
            flush_at: UNCOUNTED_BYTES,
            lease,
            failure: None,
        }
    }

    /// Records written so far, before combining.
    pub fn written(&self) -> usize {
        self.combined + self.values.len()
    }

    pub fn combines(&self) -> bool {
        self.combining.is_some()
    }

    #[inline]
    pub fn write(&mut self, key: impl Encode, value: impl Encode) -> TaskResult {
        self.keys.push_key(key)?;
        self.values.push(value).inspect_err(|_| _ = self.keys.cells.pop())?;
        self.flush_if_full()
    }

    /// Writes a record that has no key.
    pub fn write_value(&mut self, value: impl Encode) -> TaskResult {
        self.values.push(value)?;
        self.flush_if_full()
    }

    /// Writes one or more records that a front end has serialised, as one row.
    pub fn write_batch(&mut self, partition: u32, batch: Batch) -> TaskResult {
        self.combined += batch.records().saturating_sub(1);
        self.write(partition, batch.datum())
    }

    /// Writes a batch. `keys` is empty if the records have none.
    pub fn write_all(&mut self, keys: &Column, values: &Column) -> TaskResult {
        self.failure.clone().map_or(Ok(()), Err)?;
        if self.combining.is_some() {
            self.flush()?;
            return self
                .combine(keys, values)
                .inspect_err(|error| self.failure = Some(error.clone()));
        }
        self.keys.make_room(keys.bytes());
        self.values.make_room(values.bytes());
        self.keys.append(keys);
        self.values.append(values);
        self.flush_if_full()
    }

    #[inline]
    fn flush_if_full(&mut self) -> TaskResult {
        if self.keys.bytes() + self.values.bytes() < self.flush_at { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> TaskResult {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.count_or_combine().inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn count_or_combine(&mut self) -> TaskResult {
        if self.combining.is_none() {
            self.keys.make_room(2 * UNCOUNTED_BYTES);
            self.values.make_room(2 * UNCOUNTED_BYTES);
            self.flush_at = self.keys.bytes() + self.values.bytes() + UNCOUNTED_BYTES;
            return Ok(self.count_bytes()?);
        }
        let (mut keys, mut values) =
            (std::mem::take(&mut self.keys), std::mem::take(&mut self.values));
        self.combine(&keys, &values)?;
        keys.clear();
        values.clear();
        (self.keys, self.values) = (keys, values);
        Ok(())
    }

    fn combine(&mut self, keys: &Column, values: &Column) -> TaskResult {
        if let (Some((table, combiner)), false) = (&mut self.combining, keys.is_empty()) {
            self.ids.clear();
            table.intern(keys, 0..keys.len(), &mut self.ids);
            self.combined += keys.len();
            combiner.add(&self.ids, values)?;
            self.lease.resize(table.bytes())?;
        }
        Ok(())
    }

    fn count_bytes(&mut self) -> Result<()> {
        self.lease.resize(self.keys.bytes() + self.values.bytes())
    }

    /// Combines what is left and sorts the records into partitions, keeping their order in each.
    pub fn finish(mut self, placement: &Placement, partitions: u32) -> TaskResult<Segment> {
        self.flush()?;
        if let Some((table, combiner)) = self.combining.take() {
            (self.keys, self.values) = (table.into_keys(), combiner.finish()?);
        }
        let index = match partitions {
            // A consumer without tasks reads nothing.
            0 => Vec::new(),
            1 if !matches!(placement, Placement::Custom(_)) => {
                vec![(0, 0..self.values.len() as u32)]
            }
            _ => {
                let (destinations, index) =
                    sort_into_partitions(placement.place(&self.keys, partitions)?, partitions);
                self.keys.scatter(&destinations);
                self.values.scatter(&destinations);
                index
            }
        };
        self.keys.shrink_to_fit();
        self.values.shrink_to_fit();
        self.count_bytes()?;
        Ok(Segment { keys: self.keys, values: self.values, partitions: index, lease: self.lease })
    }
}

/// Where each row goes, and the rows of each partition that has any.
fn sort_into_partitions(
    mut placed: Vec<u32>,
    partitions: u32,
) -> (Vec<u32>, Vec<(u32, Range<u32>)>) {
    let used: Vec<u32> = if partitions as usize <= 4 * placed.len() {
        (0..partitions).collect()
    } else {
        // Few rows for many partitions: count only those in use, or time would follow their number.
        let mut used = Vec::new();
        for row in order_by(&mut placed.iter().map(|&partition| partition.into())) {
            let partition = &mut placed[row as usize];
            if used.last() != Some(partition) {
                used.push(*partition);
            }
            *partition = used.len() as u32 - 1;
        }
        used
    };
    let ends = bucket(&mut placed, used.len());
    let mut start = 0;
    let index = used
        .into_iter()
        .zip(ends)
        .map(|(partition, end)| (partition, std::mem::replace(&mut start, end)..end));
    (placed, index.filter(|(_, rows)| !rows.is_empty()).collect())
}
