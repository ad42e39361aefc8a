use super::step::Step;
use super::task::{self, Code, Inputs, Limits, Records, Sink};
use super::{Data, Rdd, call};
use crate::Session;
use crate::error::{Error, Result, bad_input};
use crate::files::{DiskFiles, Files};
use crate::lineage::{Call, Lineages, Node, Numbering, partition_count};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::rc::{Rc, Weak};

/// Where RDDs start. Get it from [`Session::spark_context`].
#[derive(Clone)]
pub struct SparkContext(Rc<Context>);

struct Context {
    lineages: Rc<Lineages>,
    limits: Limits,
    kept: Rc<Kept>,
    /// False until an operator's own job first fails, so that actions need not look for any.
    has_pending_jobs: Cell<bool>,
}

/// What a session keeps for its RDDs. A context holds its session, so the session cannot hold it.
struct Kept {
    context: RefCell<Weak<Context>>,
    /// Where the last context left off.
    numbering: Cell<Option<Numbering>>,
    files: RefCell<Rc<dyn Files>>,
}

impl Drop for Context {
    fn drop(&mut self) {
        self.kept.numbering.set(Some(self.lineages.numbering()));
    }
}

impl Default for Kept {
    fn default() -> Self {
        let files = RefCell::new(Rc::new(DiskFiles) as _);
        Self { context: RefCell::default(), numbering: Cell::new(None), files }
    }
}

impl Session {
    /// Spark's RDD API. Each of its jobs is a DAG of this session.
    pub fn spark_context(&self) -> SparkContext {
        let kept = self.front_end::<Kept>();
        let context = kept.context.borrow().upgrade().unwrap_or_else(|| {
            let lineages = Lineages::new(self.clone());
            kept.numbering.get().into_iter().for_each(|numbering| lineages.resume(numbering));
            Rc::new(Context {
                lineages,
                limits: Limits::new(&self.config()),
                kept: kept.clone(),
                has_pending_jobs: Cell::new(false),
            })
        });
        kept.context.replace(Rc::downgrade(&context));
        SparkContext(context)
    }

    /// Where its RDDs read and save: the disk, unless [`set_files`](Self::set_files) was called.
    pub fn files(&self) -> Rc<dyn Files> {
        self.front_end::<Kept>().files.borrow().clone()
    }

    /// RDDs that exist already keep the files that they were made from.
    pub fn set_files(&self, files: Rc<dyn Files>) {
        self.front_end::<Kept>().files.replace(files);
    }
}

/// Spark's rule, which here also keeps a task from waiting for its own session.
pub(super) fn only_on_driver(call: &Call) -> Result<()> {
    match task::running() {
        None => Ok(()),
        Some(_) => Err(Error::IllegalState(format!(
            "{} was called inside a task, but an RDD can be used only by the driver (SPARK-5063); \
             collect or broadcast the other RDD first, or use a join",
            call.name
        ))),
    }
}

impl SparkContext {
    pub(super) fn lineages(&self) -> &Rc<Lineages> {
        &self.0.lineages
    }

    pub(super) fn limits(&self) -> Limits {
        self.0.limits
    }

    pub(super) fn has_pending_jobs(&self) -> &Cell<bool> {
        &self.0.has_pending_jobs
    }

    pub(super) fn files(&self) -> Rc<dyn Files> {
        self.0.kept.files.borrow().clone()
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// `make` adds a node to the lineage. It has one of the `writers` for each parent that it may
    /// read through a shuffle.
    pub(super) fn add<T: Data>(
        &self,
        call: &Rc<Call>,
        make: impl FnOnce(&Lineages) -> Result<Rc<Node>>,
        writers: Vec<Sink>,
        compute: impl Fn(Inputs, Step) -> Records<T> + 'static,
    ) -> Rdd<T> {
        let node = only_on_driver(call).and_then(|()| make(self.lineages())).inspect(|node| {
            let writers =
                writers.into_iter().map(|sink| Rc::new((call.clone(), sink)) as Rc<dyn Any>);
            node.attach(Rc::new(Code::new(compute)), writers);
        });
        Rdd { context: self.clone(), node, records: PhantomData }
    }

    /// For a transformation that can be refused before it has made a node.
    pub(super) fn unless_refused<T>(&self, make: impl FnOnce() -> Result<Rdd<T>>) -> Rdd<T> {
        make().unwrap_or_else(|error| Rdd {
            context: self.clone(),
            node: Err(error),
            records: PhantomData,
        })
    }

    pub(super) fn source<T: Data, I: Iterator<Item = T> + 'static>(
        &self,
        call: &Rc<Call>,
        class: &str,
        partitions: u32,
        read: impl Fn(&Step) -> I + 'static,
    ) -> Rdd<T> {
        let make = |lineages: &Lineages| Ok(lineages.source(call, class, partitions));
        self.add(call, make, Vec::new(), move |_, step| step.source(read(&step)))
    }

    fn sliced<T: Data>(
        &self,
        call: &Rc<Call>,
        len: u64,
        slices: Option<u32>,
        record: impl Fn(u64) -> T + Clone + 'static,
    ) -> Rdd<T> {
        self.unless_refused(|| {
            let slices =
                partition_count(call, slices.unwrap_or(self.default_parallelism()).into(), 1)?;
            let slices = self.lineages().source_partitions(call, slices);
            let read = move |step: &Step| {
                step.task.inner.steps[step.index]
                    .node
                    .slice(len, step.partition)
                    .map(record.clone())
            };
            Ok(self.source(call, "ParallelCollectionRDD", slices, read))
        })
    }

    /// The session's `default_parallelism`, or else its number of slots.
    pub fn default_parallelism(&self) -> u32 {
        self.lineages().default_parallelism
    }

    /// Slices the records evenly: into `slices` partitions, or with `None` the default number.
    #[track_caller]
    pub fn parallelize<T: Data>(
        &self,
        records: impl IntoIterator<Item = T>,
        slices: impl Into<Option<u32>>,
    ) -> Rdd<T> {
        let records = Rc::new(records.into_iter().collect::<Vec<T>>());
        let len = records.len() as u64;
        self.sliced(&call("parallelize"), len, slices.into(), move |row| {
            records[row as usize].clone()
        })
    }

    /// The whole numbers from `start` up to, and not including, `end`.
    #[track_caller]
    pub fn range(
        &self,
        start: i64,
        end: i64,
        step: i64,
        slices: impl Into<Option<u32>>,
    ) -> Rdd<i64> {
        let call = call("range");
        self.unless_refused(|| {
            if step == 0 {
                return Err(bad_input!("range needs a step other than 0"));
            }
            let span = if (start < end) == (step > 0) { start.abs_diff(end) } else { 0 };
            let number = move |row: u64| start.wrapping_add(step.wrapping_mul(row as i64));
            let len = span.div_ceil(step.unsigned_abs());
            Ok(self.sliced(&call, len, slices.into(), number).pass_on(&call, false))
        })
    }

    /// An RDD without partitions.
    #[track_caller]
    pub fn empty_rdd<T: Data>(&self) -> Rdd<T> {
        self.source(&call("empty_rdd"), "EmptyRDD", 0, |_| std::iter::empty())
    }

    #[track_caller]
    pub fn union<'a, T: Data>(&self, rdds: impl IntoIterator<Item = &'a Rdd<T>>) -> Rdd<T> {
        let call = call("union");
        let parents: Result<Vec<_>> =
            rdds.into_iter().map(|rdd| rdd.node_in(self, &call)).collect();
        self.add(
            &call,
            |lineages| lineages.union(&call, &parents?),
            Vec::new(),
            super::layout::concat,
        )
    }
}
