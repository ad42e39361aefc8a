//! Runs the steps of one attempt, as iterators that pull from one another.
//!
//! An iterator that fails tells its task and ends. The first failure is the attempt's.

use super::preparation::PendingJob;
use super::step::Step;
use super::{Data, Storable};
use crate::error::{Error, TaskError, TaskResult};
use crate::lineage::{Call, Node, RddTask, StepKind};
use crate::record::Column;
use crate::session::SessionOptions;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// A long chain of iterators is cut into pieces of this depth, which fit the call stack.
const MOST_NESTED: usize = 64;
/// A function takes its record by value, so showing that in a failure needs a copy. A first
/// attempt copies only this many of each step's records, and leaves the rest to its retry.
const COPIED_ON_FIRST_ATTEMPT: usize = 1024;

/// The records of one partition.
pub struct Records<T>(Box<dyn Iterator<Item = T>>);

impl<T> Iterator for Records<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.0.next()
    }
}

impl<T: 'static> Records<T> {
    pub(super) fn new(records: impl IntoIterator<Item = T, IntoIter: 'static>) -> Self {
        Self(Box::new(records.into_iter()))
    }

    /// Calls `make` when the first record is asked for. It gives `None` if it has failed.
    pub(super) fn lazily<I: IntoIterator<Item = T> + 'static>(
        make: impl FnOnce() -> Option<I> + 'static,
    ) -> Self {
        Self::new(std::iter::once_with(make).flatten().flatten())
    }
}

/// The [`Records`] of a node, whose type only that node and its readers know.
pub(super) struct Untyped(Box<dyn Any>);

impl Untyped {
    fn new<T: 'static>(records: Records<T>) -> Self {
        Self(Box::new(records))
    }

    pub fn typed<T: 'static>(self) -> Records<T> {
        *self.0.downcast().expect("an RDD's type is that of its node's records")
    }
}

/// The partitions of a node's narrow parents, in order.
pub(super) struct Inputs(pub std::vec::IntoIter<Untyped>);

impl Inputs {
    pub fn take<T: 'static>(&mut self) -> Records<T> {
        self.0.next().expect("a step has an input for each narrow parent").typed()
    }
}

/// Takes the partition that a task has computed: into a shuffle, or for an action.
pub(super) type Sink = Box<dyn Fn(Untyped, &Step)>;
type Convert = fn(Untyped, &Step) -> Untyped;
type Load = fn(&Step) -> Untyped;

/// The Rust half of a node of the lineage.
pub(super) struct Code {
    compute: Box<dyn Fn(Inputs, Step) -> Untyped>,
    buffer: Convert,
    storage: Cell<Option<(Convert, Load)>>,
    pub pending_job: RefCell<Option<Rc<PendingJob>>>,
}

impl Code {
    pub fn new<T: Data>(compute: impl Fn(Inputs, Step) -> Records<T> + 'static) -> Self {
        Self {
            compute: Box::new(move |inputs, step| Untyped::new(compute(inputs, step))),
            buffer: |records, step| Untyped::new(Records::new(step.collect(records.typed::<T>()))),
            storage: Cell::new(None),
            pending_job: RefCell::new(None),
        }
    }

    pub fn of(node: &Node) -> &Code {
        node.code.get().and_then(|code| code.downcast_ref()).expect("every node is given its code")
    }

    pub fn store_as<T: Storable>(&self) {
        self.storage.set(Some((save::<T>, load::<T>)));
    }

    fn storage(&self) -> (Convert, Load) {
        self.storage.get().expect("only a storable RDD is cached or checkpointed")
    }
}

fn save<T: Storable>(records: Untyped, step: &Step) -> Untyped {
    let records = step.collect(records.typed::<T>());
    let mut values = Column::default();
    let encoded = records.iter().try_for_each(|record| {
        values.push(record)?;
        step.task.limits.check_size(values.bytes())
    });
    if step.check(encoded).is_some() {
        step.check(step.task.inner.save(step.index, Column::default(), values));
    }
    Untyped::new(Records::new(records))
}

fn load<T: Storable>(step: &Step) -> Untyped {
    let (step, segment) = (step.clone(), step.task.inner.load(step.index));
    let rows = 0..segment.values.len();
    Untyped::new(Records::new(
        rows.map_while(move |row| step.check(T::decode(segment.values.get(row)))),
    ))
}

/// Makes something that an attempt did visible, once the master has accepted it.
pub(super) type Publish = Box<dyn FnOnce()>;

/// One attempt of an RDD stage's task.
pub(super) struct Task {
    pub inner: RddTask,
    pub limits: Limits,
    /// How many records it has taken from sources, if it has any.
    pub from_sources: Cell<Option<usize>>,
    /// Each is called when the attempt's code has run, however that ended.
    at_end: RefCell<Vec<Box<dyn FnOnce() -> Publish>>>,
    failure: RefCell<Option<TaskError>>,
    /// How many records each step copies, to show one in a failure.
    pub copies: usize,
}

thread_local! {
    static RUNNING: RefCell<Option<Rc<Task>>> = const { RefCell::new(None) };
}

/// The task whose functions are running now, if any are. RDD tasks are synchronous.
pub(super) fn running() -> Option<Rc<Task>> {
    RUNNING.with_borrow(Clone::clone)
}

/// What tasks need to know of their session.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub max_bytes: usize,
    retries: bool,
}

impl Limits {
    pub fn new(options: &SessionOptions) -> Self {
        Self {
            max_bytes: options.max_memory_bytes as usize,
            retries: options.max_failed_attempts > 1,
        }
    }

    #[inline]
    pub fn check_size(self, bytes: usize) -> Result<(), Error> {
        if bytes > self.max_bytes {
            Err(Error::OutOfMemory { limit: self.max_bytes })
        } else {
            Ok(())
        }
    }
}

impl Task {
    /// Gives the task's partition to `sink`, which is part of `call`. If the attempt is accepted,
    /// `publish` is given each thing that it did.
    pub fn run(
        inner: RddTask,
        limits: Limits,
        call: &Rc<Call>,
        sink: &Sink,
        publish: impl Fn(Publish) + 'static,
    ) -> TaskResult {
        let may_skip_copies = limits.retries && inner.context.attempt() == 0;
        let task = Rc::new(Task {
            inner,
            limits,
            from_sources: Cell::new(None),
            at_end: RefCell::default(),
            failure: RefCell::new(None),
            copies: if may_skip_copies { COPIED_ON_FIRST_ATTEMPT } else { usize::MAX },
        });
        let outer = RUNNING.replace(Some(task.clone()));
        let last = task.step(task.inner.steps.len(), task.inner.partition, call);
        last.guard(|| sink(task.evaluate(), &last));
        RUNNING.set(outer);

        let context = &task.inner.context;
        if let Some(records) = task.from_sources.get() {
            context.count_records("INPUT_RECORDS_PROCESSED", records);
        }
        let results: Vec<Publish> = task.at_end.take().into_iter().map(|end| end()).collect();
        context.on_end(Box::new(move |accepted| {
            results.into_iter().filter(|_| accepted).for_each(publish)
        }));
        task.failure.take().map_or(Ok(()), Err)
    }

    fn step(self: &Rc<Self>, index: usize, partition: u32, call: &Rc<Call>) -> Step {
        Step::new(self.clone(), index, partition, call.clone())
    }

    fn evaluate(self: &Rc<Self>) -> Untyped {
        let (mut stack, mut depths) = (Vec::new(), Vec::<usize>::new());
        for (index, planned) in self.inner.steps.iter().enumerate() {
            let code = Code::of(&planned.node);
            let step = self.step(index, planned.partition, &planned.node.call);
            let taken = match planned.kind {
                StepKind::Compute { inputs } => inputs as usize,
                StepKind::Load(_) => 0,
                StepKind::Save(_) => 1,
            };
            let mut inputs = stack.split_off(stack.len() - taken);
            let depth = 1 + depths.drain(stack.len()..).max().unwrap_or(0);
            let records = match planned.kind {
                StepKind::Compute { .. } => {
                    (code.compute)(Inputs(inputs.into_iter()), step.clone())
                }
                StepKind::Load(_) => code.storage().1(&step),
                StepKind::Save(_) => code.storage().0(inputs.remove(0), &step),
            };
            stack.push(if depth < MOST_NESTED { records } else { (code.buffer)(records, &step) });
            depths.push(depth % MOST_NESTED);
        }
        stack.pop().expect("a task's steps leave one partition")
    }

    pub fn at_end(&self, end: impl FnOnce() -> Publish + 'static) {
        self.at_end.borrow_mut().push(Box::new(end));
    }

    pub fn fail(&self, error: TaskError) {
        self.failure.borrow_mut().get_or_insert(error);
    }

    pub fn has_failed(&self) -> bool {
        self.failure.borrow().is_some()
    }
}
