//! The end of an attempt: closing its outputs, and counting what it did.

use super::{Kept, TaskContext};
use crate::Time;
use crate::counters::{Counters, TASK_COUNTER};
use crate::error::{TaskError, TaskResult};
use crate::history::{EdgeCount, Report};
use crate::shuffle::{Placement, Segment};
use crate::task::samples;

/// What an attempt leaves behind. Nothing of it is visible until the master accepts the attempt.
#[derive(Default)]
pub(crate) struct Finished {
    pub report: Report,
    pub outputs: Vec<Option<Segment>>,
    pub emitted: Option<Segment>,
    /// Partitions for caches.
    pub kept: Vec<Kept>,
    pub records: usize,
    pub asleep_until: Time,
}

impl TaskContext {
    /// Closes the outputs if the processor succeeded, which runs combiners and partitioners.
    pub(crate) fn finish(&self, result: TaskResult) -> (Finished, Option<TaskError>) {
        let mut finished = Finished::default();
        let error = result.and_then(|()| self.close_outputs(&mut finished)).err();
        if let Some((mut kept, most)) = self.samples() {
            for segment in finished.outputs.iter().chain([&finished.emitted]).flatten() {
                samples::add_rows(kept.output(), most, segment, 0..segment.values.len());
            }
        }
        let Finished { report: Report { counters: closing, written, .. }, records, .. } =
            &mut finished;
        let mut report = self.take_report(records);
        report.counters.merge(closing);
        report.written = std::mem::take(written);
        if error.is_some() {
            finished = Finished { records: finished.records, ..Finished::default() };
        } else {
            finished.kept = self.0.kept.take();
        }
        (Finished { report, asleep_until: self.0.asleep_until.get(), ..finished }, error)
    }

    fn close_outputs(&self, finished: &mut Finished) -> TaskResult {
        let outputs = &self.0.plan.outputs;
        for (index, slot) in self.0.writers.iter().enumerate() {
            let Some(writer) = slot.take().filter(|writer| writer.written() > 0) else { continue };
            let (written, combines) = (writer.written(), writer.combines());
            let counters = &mut finished.report.counters;
            counters.add(TASK_COUNTER, "OUTPUT_RECORDS", written as f64);
            finished.records += written;
            let Some(output) = outputs.get(index) else {
                finished.emitted = Some(writer.finish(&Placement::WHOLE, 1)?);
                continue;
            };
            let segment = writer.finish(&output.placement, output.partitions)?;
            counters.add(TASK_COUNTER, "OUTPUT_BYTES", segment.lease.bytes() as f64);
            if combines {
                counters.add(TASK_COUNTER, "COMBINE_INPUT_RECORDS", written as f64);
                counters.add(TASK_COUNTER, "COMBINE_OUTPUT_RECORDS", segment.values.len() as f64);
            }
            let shuffled = if combines { segment.values.len() } else { written } as u32;
            finished
                .report
                .written
                .extend(output.edges.iter().map(|&edge| EdgeCount(edge, shuffled)));
            finished.outputs.resize_with(index, || None);
            finished.outputs.push(Some(segment));
        }
        Ok(())
    }

    /// What the attempt has done so far. It drops the writers that are still open.
    pub(crate) fn take_report(&self, records: &mut usize) -> Report {
        let mut report = self.0.report.take();
        let counters: &mut Counters = &mut report.counters;
        *records += self.0.other_records.get() + self.0.source_taken.get();
        if self.0.source.get().is_some() && self.0.plan.source.is_some() {
            counters.add(TASK_COUNTER, "INPUT_RECORDS_PROCESSED", self.0.source_taken.get() as f64);
        }
        for (input, plan) in self.0.inputs.iter().zip(&self.0.plan.inputs) {
            *records += input.get().map_or(0, |input| input.count(plan, counters));
        }
        // A writer is in use if its combiner is what ended the attempt.
        for writer in self.0.writers.iter().filter_map(|slot| slot.try_borrow_mut().ok()?.take()) {
            counters.add(TASK_COUNTER, "OUTPUT_RECORDS", writer.written() as f64);
            *records += writer.written();
        }
        if let dropped @ 1.. = self.0.dropped_logs.take() {
            report.logs.push(format!("({dropped} more lines were dropped)"));
        }
        report
    }
}
