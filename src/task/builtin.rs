//! Processors that need no user code. Each takes its source and then its inputs a batch at a
//! time, and pauses between batches, so that a page stays live and a kill can arrive.

use super::{ProcessorFn, Started, TaskContext};
use crate::error::{TaskError, TaskResult};
use crate::graph::Builtin;
use crate::record::{Column, Datum, KeyTable};
use crate::shuffle::{BATCH_ROWS, Combiner};
use dagling_kernel::tokenize::tokenize;
use std::ops::Range;
use std::rc::Rc;
use std::task::Poll;

/// `Sum` is how the front end's language adds up.
pub(crate) fn builtin<Sum: Combiner + Default + 'static>(kind: Builtin) -> ProcessorFn {
    Rc::new(move |context| Started::Pending(Box::pin(run::<Sum>(kind, context.clone()))))
}

async fn run<Sum: Combiner + Default>(kind: Builtin, context: TaskContext) -> TaskResult {
    if let Builtin::Sleep(span) = kind {
        context.sleep(span).await;
    }
    let mut stage = Stage {
        kind,
        context: &context,
        batch: Batch::default(),
        totals: Totals::<Sum>::default(),
    };
    let mut pace = Pace(0);
    if let Some(source) = context.source_slice() {
        // Lines hold many words each.
        for rows in batches(
            source.rows.clone(),
            if kind == Builtin::Tokenize { BATCH_ROWS / 16 } else { BATCH_ROWS },
        ) {
            stage.take_records(&source.segment.values, rows.clone())?;
            context.reach_in_source(rows.end - source.rows.start);
            pace.after_batch().await;
        }
    }
    for index in 0..context.plan().inputs.len() {
        let input = context.open_input(index)?;
        for piece in &input.pieces {
            for rows in batches(piece.rows.clone(), BATCH_ROWS) {
                stage.batch.keys.extend_from(&piece.segment.keys, rows.clone());
                stage.batch.values.extend_from(&piece.segment.values, rows);
                stage.take_batch()?;
                pace.after_batch().await;
            }
        }
        input.reach(input.pieces.iter().map(|piece| piece.rows.len()).sum());
        let Some(groups) = &input.groups else { continue };
        let runs = &groups.sides[0];
        for group in 0..groups.keys.len() {
            for rows in batches(runs.rows(group), BATCH_ROWS) {
                rows.clone().for_each(|_| stage.batch.keys.push_from(&groups.keys, group));
                stage.batch.values.extend_from(&runs.values, rows);
                if stage.batch.keys.len() >= BATCH_ROWS {
                    stage.take_batch()?;
                    pace.after_batch().await;
                }
            }
        }
        stage.take_batch()?;
        input.reach(groups.keys.len());
    }
    stage.finish()
}

fn batches(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

/// Counts batches, and hands control back to the driver after every few.
struct Pace(u32);

impl Pace {
    async fn after_batch(&mut self) {
        self.0 += 1;
        let mut pause = self.0.is_multiple_of(16);
        std::future::poll_fn(|waiting| {
            if !std::mem::take(&mut pause) {
                return Poll::Ready(());
            }
            waiting.waker().wake_by_ref();
            Poll::Pending
        })
        .await
    }
}

#[derive(Default)]
struct Batch {
    keys: Column,
    values: Column,
}

#[derive(Default)]
struct Totals<Sum> {
    keys: KeyTable,
    sums: Box<Sum>,
    ids: Vec<u32>,
}

struct Stage<'a, Sum> {
    kind: Builtin,
    context: &'a TaskContext,
    /// The pairs in hand.
    batch: Batch,
    totals: Totals<Sum>,
}

impl<Sum: Combiner + Default> Stage<'_, Sum> {
    fn take_records(&mut self, records: &Column, rows: Range<usize>) -> TaskResult {
        let passes_on = matches!(self.kind, Builtin::Identity | Builtin::Sleep(_));
        if self.kind == Builtin::Tokenize {
            return self.write_words(records, rows);
        }
        if passes_on && self.context.plan().outputs.is_empty() {
            return rows.into_iter().try_for_each(|row| self.context.emit(records.get(row)));
        }
        for record in rows.map(|row| records.get(row)) {
            match record.as_pair() {
                Some((key, value)) => {
                    self.batch.keys.push_key(key).and_then(|()| self.batch.values.push(value))?
                }
                // As with Hadoop's NullWritable, a record that is not a pair travels as a bare key.
                None if passes_on => {
                    self.batch.keys.push_key(record).and_then(|()| self.batch.values.push(()))?
                }
                None => {
                    return Err(TaskError::fatal(format!(
                        "this built-in needs [key, value] pairs, but its source has {}",
                        record.preview()
                    )));
                }
            }
        }
        self.take_batch()
    }

    fn take_batch(&mut self) -> TaskResult {
        let mut batch = std::mem::take(&mut self.batch);
        match self.kind {
            Builtin::Identity | Builtin::Sleep(_) => self.write(&batch.keys, &batch.values)?,
            Builtin::Swap => {
                let mut keys = Column::default();
                batch.values.iter().try_for_each(|value| keys.push_key(value))?;
                self.write(&keys, &batch.keys)?;
            }
            Builtin::Sum => {
                let Totals { keys, sums, ids } = &mut self.totals;
                ids.clear();
                keys.intern(&batch.keys, 0..batch.keys.len(), ids);
                sums.add(ids, &batch.values)?;
            }
            Builtin::Tokenize => {
                // From an edge, a line is a pair's value, or its key if it travelled bare.
                let mut lines = Column::default();
                for row in 0..batch.keys.len() {
                    let bare = !matches!(batch.values.get(row), Datum::Text(_));
                    lines.push_from(if bare { &batch.keys } else { &batch.values }, row);
                }
                self.write_words(&lines, 0..lines.len())?;
            }
        }
        batch.keys.clear();
        batch.values.clear();
        self.batch = batch;
        Ok(())
    }

    fn write_words(&mut self, lines: &Column, rows: Range<usize>) -> TaskResult {
        let mut words = std::mem::take(&mut self.batch.keys);
        tokenize(lines, rows, &mut words)?;
        self.write(&words, &Column::repeat(1.0, words.len()))?;
        words.clear();
        self.batch.keys = words;
        Ok(())
    }

    fn write(&self, keys: &Column, values: &Column) -> TaskResult {
        match self.context.plan().outputs.len() {
            0 => self.context.writer(0)?.write_all(&Column::default(), &Column::zip(keys, values)?),
            outputs => (0..outputs)
                .try_for_each(|output| self.context.writer(output)?.write_all(keys, values)),
        }
    }

    fn finish(mut self) -> TaskResult {
        let Totals { keys, sums, .. } = std::mem::take(&mut self.totals);
        match keys.into_keys() {
            keys if keys.is_empty() => Ok(()),
            keys => self.write(&keys, &sums.finish()?),
        }
    }
}
