//! Spark's two kinds of shared variable.

use super::SparkContext;
use super::task::running;
use crate::error::{Error, Result, TaskError};
use crate::record::{Column, Encode};
use crate::session::IN_ATTEMPT;
use crate::shuffle::Lease;
use std::cell::RefCell;
use std::fmt;
use std::ops::{Add, Deref};
use std::rc::Rc;

/// A total that tasks add to. Move a clone into each closure that adds.
///
/// An attempt's updates count when the master accepts it, so in a transformation they count again
/// whenever the work is redone, as they do in Spark.
pub struct Accumulator<T, Update = T>(Rc<Total<T, Update>>);

struct Total<T, Update> {
    initial: T,
    /// Makes a total of an attempt's first update, so that `initial` is counted only by the driver.
    create: fn(Update) -> T,
    add: Box<dyn Fn(T, Update) -> T>,
    merge: Box<dyn Fn(T, T) -> T>,
    /// `None` stands for `initial`.
    value: RefCell<Option<T>>,
    /// What the running attempt has added.
    pending: RefCell<Option<T>>,
}

impl<T: Clone, Update> Total<T, Update> {
    fn update(&self, change: impl FnOnce(T) -> T) {
        let changed = change(self.value.take().unwrap_or_else(|| self.initial.clone()));
        self.value.replace(Some(changed));
    }
}

impl<T, Update> Clone for Accumulator<T, Update> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Clone + 'static, Update: 'static> Accumulator<T, Update> {
    fn new(
        initial: T,
        create: fn(Update) -> T,
        add: impl Fn(T, Update) -> T + 'static,
        merge: impl Fn(T, T) -> T + 'static,
    ) -> Self {
        let (add, merge) = (Box::new(add), Box::new(merge));
        Self(Rc::new(Total {
            initial,
            create,
            add,
            merge,
            value: RefCell::new(None),
            pending: RefCell::new(None),
        }))
    }

    /// Panics in a DAG's processor, which fails its attempt. Use a counter there.
    pub fn add(&self, update: Update) {
        let Some(task) = running() else {
            assert!(
                !IN_ATTEMPT.get(),
                "an accumulator would count a processor's failed attempts too; use ctx.increment"
            );
            return self.0.update(|total| (self.0.add)(total, update));
        };
        if self.0.pending.borrow().is_none() {
            let total = self.0.clone();
            task.at_end(move || {
                let pending = total.pending.take();
                Box::new(move || {
                    pending
                        .into_iter()
                        .for_each(|more| total.update(|so_far| (total.merge)(so_far, more)))
                })
            });
        }
        let pending = match self.0.pending.take() {
            Some(total) => (self.0.add)(total, update),
            None => (self.0.create)(update),
        };
        self.0.pending.replace(Some(pending));
    }

    /// Only the driver may read it. A task that does so fails.
    pub fn value(&self) -> T {
        fail_any_task("read");
        self.0.value.borrow().as_ref().unwrap_or(&self.0.initial).clone()
    }

    /// Only the driver may reset it. A task that tries fails.
    pub fn reset(&self) {
        if !fail_any_task("reset") {
            self.0.value.take();
        }
    }
}

/// Fails the running task, and says whether there was one.
fn fail_any_task(verb: &str) -> bool {
    let message =
        || format!("an accumulator can be added to inside a task, but {verb} only by the driver");
    running().inspect(|task| task.fail(TaskError::fatal(message()))).is_some()
}

/// A read-only value that tasks share. Clones are cheap, and it is freed with the last of them.
pub struct Broadcast<T>(Rc<BroadcastState<T>>);

struct BroadcastState<T> {
    value: T,
    reservation: Result<Lease>,
}

impl<T> Clone for Broadcast<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: fmt::Debug> fmt::Debug for Broadcast<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Broadcast").field(&self.0.value).finish()
    }
}

impl<T> Deref for Broadcast<T> {
    type Target = T;

    fn deref(&self) -> &T {
        if let Err(error) = &self.0.reservation {
            fail_broadcast_reader(error);
        }
        &self.0.value
    }
}

/// Fails the running attempt, if there is one. The driver may still read the value.
#[cold]
fn fail_broadcast_reader(error: &Error) {
    let message = || format!("a broadcast that the task reads was rejected: {error}");
    match running() {
        Some(task) => task.fail(TaskError::fatal(message())),
        None => assert!(!IN_ATTEMPT.get(), "{}", message()),
    }
}

impl SparkContext {
    /// The encoded size of `value` counts against `max_memory_bytes` until the last clone is
    /// dropped. If it does not fit, a task that reads it fails with that error.
    pub fn broadcast<T: Encode>(&self, value: T) -> Broadcast<T> {
        let reservation = self.reserve_encoded_size(&value);
        Broadcast(Rc::new(BroadcastState { value, reservation }))
    }

    fn reserve_encoded_size(&self, value: &impl Encode) -> Result<Lease> {
        let mut column = Column::default();
        column.push(value)?;
        let mut lease = self.lineages().session().store()?.lease();
        lease.resize(column.bytes()).map(|()| lease)
    }

    /// The total starts at `initial`, which is counted once. `merge` must be associative.
    pub fn accumulator<T: Clone + 'static>(
        &self,
        initial: T,
        merge: impl Fn(T, T) -> T + 'static,
    ) -> Accumulator<T> {
        let merge = Rc::new(merge);
        let add = merge.clone();
        Accumulator::new(initial, |update| update, move |a, b| add(a, b), move |a, b| merge(a, b))
    }

    /// It wraps on overflow, as Spark's does.
    pub fn long_accumulator(&self) -> Accumulator<i64> {
        self.accumulator(0, i64::wrapping_add)
    }

    pub fn double_accumulator(&self) -> Accumulator<f64> {
        self.accumulator(0.0, f64::add)
    }

    pub fn collection_accumulator<T: Clone + 'static>(&self) -> Accumulator<Vec<T>, T> {
        fn extend<T>(mut all: Vec<T>, more: impl IntoIterator<Item = T>) -> Vec<T> {
            all.extend(more);
            all
        }
        Accumulator::new(Vec::new(), |item| vec![item], |all, item| extend(all, [item]), extend)
    }
}
