//! Calls users' functions, and says where one has failed. A method that gives `None` has failed
//! the task.

use super::task::{Records, Task};
use super::{Data, Storable};
use crate::error::{TaskError, TaskResult};
use crate::history::Sampled;
use crate::lineage::Call;
use crate::record::Column;
use crate::session::guarded;
use std::cell::{Cell, RefCell};
use std::fmt::{Debug, Write};
use std::rc::Rc;

const PREVIEW_CHARS: usize = 80;

/// One operator's work on one partition. It names the operator in whatever fails.
#[derive(Clone)]
pub(super) struct Step {
    pub task: Rc<Task>,
    pub index: usize,
    pub partition: u32,
    call: Rc<Call>,
    copies_left: Cell<usize>,
}

impl Step {
    pub fn new(task: Rc<Task>, index: usize, partition: u32, call: Rc<Call>) -> Self {
        Self { copies_left: Cell::new(task.copies), task, index, partition, call }
    }

    #[cold]
    pub fn fail(&self, error: TaskError, record: Option<&dyn Debug>) {
        let record = record.map(|record| format!(" on record {}", preview(record)));
        let (call, partition) = (&self.call, self.task.inner.partition);
        let (record, cause) = (record.unwrap_or_default(), error.message);
        let message = format!("{call} failed in partition {partition}{record}: {cause}");
        self.task.fail(TaskError { message, ..error });
    }

    #[inline]
    pub fn check<T>(&self, result: Result<T, impl Into<TaskError>>) -> Option<T> {
        result.map_err(|error| self.fail(error.into(), None)).ok()
    }

    /// Calls user code that has no one record.
    #[inline]
    pub fn guard<R>(&self, code: impl FnOnce() -> R) -> Option<R> {
        self.check(guarded(code))
    }

    /// Calls user code that borrows a record.
    #[inline]
    pub fn look<T: Debug, R>(&self, record: &T, code: impl FnOnce(&T) -> R) -> Option<R> {
        guarded(|| code(record)).map_err(|error| self.fail(error, Some(record))).ok()
    }

    /// A copy to show in a failure, if this attempt keeps one.
    #[inline]
    pub fn copy<T: Clone>(&self, record: &T) -> Option<T> {
        if std::mem::needs_drop::<T>() {
            self.copies_left.set(self.copies_left.get().checked_sub(1)?);
        }
        Some(record.clone())
    }

    /// Calls user code that takes a record.
    #[inline]
    pub fn give<T: Data, R>(&self, record: T, code: impl FnOnce(T) -> R) -> Option<R> {
        self.try_give(record, |record| Ok(code(record)))
    }

    #[inline]
    pub fn try_give<T: Data, R>(
        &self,
        record: T,
        code: impl FnOnce(T) -> TaskResult<R>,
    ) -> Option<R> {
        let copy = self.copy(&record);
        let result = guarded(|| code(record)).flatten();
        result.map_err(|error| self.fail(error, copy.as_ref().map(|copy| copy as _))).ok()
    }

    /// Calls user code that takes the value of a pair.
    #[inline]
    pub fn give_value<V: Data, R>(
        &self,
        key: &dyn Debug,
        value: V,
        code: impl FnOnce(V) -> R,
    ) -> Option<R> {
        let copy = self.copy(&value);
        let blame =
            |error| self.fail(error, copy.map(|copy| (key, copy)).as_ref().map(|pair| pair as _));
        guarded(|| code(value)).map_err(blame).ok()
    }

    /// Calls user code that takes a whole partition, and gives an iterator over what it returns.
    pub fn give_all<T: Data, I: IntoIterator<IntoIter: 'static>>(
        self,
        mut input: Records<T>,
        code: impl FnOnce(Records<T>) -> I,
    ) -> Option<impl Iterator<Item = I::Item> + 'static> {
        let latest = Rc::new(RefCell::new(None));
        let (step, copy) = (self.clone(), latest.clone());
        let input = std::iter::from_fn(move || {
            let record = input.next();
            copy.replace(record.as_ref().and_then(|record| step.copy(record)));
            // The function must not take a partition that was cut short for a whole one.
            if record.is_none() && step.task.has_failed() && cfg!(panic = "unwind") {
                std::panic::resume_unwind(Box::new("its input failed"));
            }
            record
        });
        let blame =
            move |error| self.fail(error, latest.borrow().as_ref().map(|record| record as _));
        let mut output =
            guarded(|| code(Records::new(input.fuse())).into_iter()).map_err(&blame).ok()?;
        Some(std::iter::from_fn(move || guarded(|| output.next()).map_err(&blame).ok()?))
    }

    /// Adds a pair's key to a column that the memory budget does not count, but must bound.
    #[inline]
    pub fn push_key<K: Storable, V: Debug>(&self, keys: &mut Column, pair: &(K, V)) -> Option<()> {
        keys.push_key(&pair.0).map_err(|error| self.fail(error.into(), Some(pair))).ok()?;
        self.check(self.task.limits.check_size(keys.bytes()))
    }

    /// Runs an iterator to its end. One without an end is stopped by the memory budget.
    pub fn collect<T>(&self, records: impl Iterator<Item = T>) -> Vec<T> {
        let most = self.task.limits.max_bytes / size_of::<T>().max(1);
        let all: Vec<T> = records.take(most.saturating_add(1)).collect();
        self.check(self.task.limits.check_size(all.len() * size_of::<T>().max(1)));
        all
    }

    /// Counts a source's records as they are taken.
    pub fn source<T: Data>(&self, records: impl Iterator<Item = T> + 'static) -> Records<T> {
        let task = self.task.clone();
        task.from_sources.set(task.from_sources.get().or(Some(0)));
        let counted = records.inspect(move |_| task.from_sources.update(|n| n.map(|n| n + 1)));
        self.sampled(Records::new(counted), Sampled::input)
    }

    /// Under `sample_records`, notes the first records in one of the attempt's lists as they pass.
    pub fn sampled<T: Data>(
        &self,
        records: Records<T>,
        list: fn(&mut Sampled) -> &mut Vec<String>,
    ) -> Records<T> {
        let context = self.task.inner.context.clone();
        let Some(most) = context.samples().map(|(_, most)| most) else { return records };
        Records::new(records.inspect(move |record| {
            if let Some((mut samples, _)) = context.samples()
                && list(&mut samples).len() < most
            {
                list(&mut samples).push(preview(record));
            }
        }))
    }

    /// Counts the records that an action sends to the driver.
    pub fn hand_over<T>(&self, records: Vec<T>) -> Vec<T> {
        self.task.inner.context.count_records("OUTPUT_RECORDS", records.len());
        records
    }
}

/// A short rendering. It stops early on a large record.
pub(super) fn preview(record: &dyn Debug) -> String {
    struct Clipped(String, usize);
    impl Write for Clipped {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            for character in text.chars() {
                self.1 = self.1.checked_sub(1).ok_or(std::fmt::Error)?;
                self.0.push(character);
            }
            Ok(())
        }
    }
    let mut text = Clipped(String::new(), PREVIEW_CHARS);
    if write!(text, "{record:?}").is_err() { text.0 + "…" } else { text.0 }
}
