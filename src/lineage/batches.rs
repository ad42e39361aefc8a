//! Shuffles and caches of a front end that serialises and places its records itself, as Python
//! does. Each row is a [`Batch`], and its key is its partition.

use super::{Partitioner, RddTask, StepKind};
use crate::collect::CollectVec;
use crate::error::TaskResult;
use crate::record::Column;
use crate::shuffle::{Batch, Piece};
use std::rc::Rc;

impl Partitioner {
    /// Sends each batch to the partition that its key names. It is equal only to itself.
    pub fn of_batches(partitions: u32) -> Self {
        let place = |keys: &Column, _| {
            Ok(keys.cells.iter().map(|cell| f64::from_le_bytes(*cell) as u32).collect_vec())
        };
        Self::custom(partitions, Rc::new(place), None)
    }
}

impl RddTask {
    pub fn write_batch(&self, partition: u32, batch: &[u8]) -> TaskResult {
        self.context.writer(0)?.write_batch(partition, Batch(batch))
    }

    /// The batches of a `Load` step, or of a `Compute` step's one shuffled parent, end to end.
    pub fn read_batches(&self, step: usize) -> TaskResult<Vec<u8>> {
        let pieces = if matches!(self.steps[step].kind, StepKind::Load(_)) {
            let segment = self.load(step);
            vec![Piece { rows: 0..segment.values.len(), segment }]
        } else {
            let pieces = self.fetch(step, 0)?;
            let records = pieces.iter().map(Piece::records).sum();
            self.context.count_records("INPUT_RECORDS_PROCESSED", records);
            pieces
        };
        let mut bytes = Vec::new();
        for Piece { segment, rows } in pieces {
            segment.batches(rows).for_each(|batch| bytes.extend_from_slice(batch.0));
        }
        Ok(bytes)
    }

    /// If a sweep varies the order in which a step's shuffled values arrive: for each row, the row
    /// whose value it gets. Rows have the same number in `keys` if they have the same key.
    pub fn arrivals(&self, step: usize, keys: &[u32]) -> Option<Vec<u32>> {
        let rows: Vec<u32> = (0..keys.len() as u32).collect_vec();
        // An aggregation after `partitionBy` has no shuffle, so its order is varied in that one.
        let consumers = self.steps[step + 1..].iter().take_while(|later| {
            self.steps[step].node.call.name == "partitionBy"
                && later.node.shuffled_parents() == [false]
        });
        let mut steps = std::iter::once(&self.steps[step]).chain(consumers);
        Some(steps.find_map(|step| step.node.site())?.arrivals(keys, &rows))
    }

    /// Runs a `Save` step, with the whole partition as one batch.
    pub fn save_batch(&self, step: usize, batch: &[u8]) -> TaskResult {
        let mut values = Column::default();
        values.push(Batch(batch).datum())?;
        self.save(step, Column::default(), values)
    }
}
