mod finish;

pub(crate) use finish::Finished;

use super::{EdgeSource, Input, Routing, VertexPlan, samples};
use crate::Decimal;
use crate::Time;
use crate::collect::CollectVec;
use crate::counters::{DAG_COUNTER, TASK_COUNTER};
use crate::error::{Error, Result, TaskResult, bad_input, suggest};
use crate::history::{EdgeCount, Report, Sampled};
use crate::record::{Column, Decode, Encode};
use crate::shuffle::{Combiner, Piece, Segment, Shelf, Store, Writer};
use crate::sim::{Perturber, Random};
use futures::channel::oneshot;
use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;

/// What a processor works with: one attempt's inputs, outputs, counters and clock.
#[derive(Clone)]
pub struct TaskContext(Rc<Attempt>);

struct Attempt {
    identity: Identity,
    plan: Rc<VertexPlan>,
    environment: Rc<Environment>,
    inputs: Vec<OnceCell<Input>>,
    source: OnceCell<Option<Piece>>,
    source_taken: Cell<usize>,
    /// One for each output, and a last one for emitted records.
    writers: Vec<RefCell<Option<Box<Writer>>>>,
    report: RefCell<Report>,
    /// Records that count towards its modelled cost, beyond those that its counters show.
    other_records: Cell<usize>,
    dropped_logs: Cell<usize>,
    /// Where to start looking for an input, and for an output, by name.
    last_found: [Cell<usize>; 2],
    kept: RefCell<Vec<Kept>>,
    random: Cell<Random>,
    /// When the last of its sleeps ends.
    asleep_until: Cell<Time>,
    on_end: Cell<Option<EndHook>>,
    aborted: Cell<bool>,
    used_index: Cell<bool>,
    used_random: Cell<bool>,
}

/// A cache, and a partition for it.
type Kept = (Rc<Shelf>, u32, Rc<Segment>);
type EndHook = Box<dyn FnOnce(bool)>;

#[derive(Clone, Copy)]
pub(crate) struct Identity {
    /// The session's name for the attempt.
    pub serial: u64,
    pub task: u32,
    pub attempt: u32,
    pub container: u32,
    pub parallelism: u32,
    /// How many partitions of a scatter-gather edge it reads.
    pub span: u32,
    pub random: Random,
}

/// The little that attempts see of their session.
pub(crate) struct Environment {
    pub now: Cell<Time>,
    pub store: Rc<Store>,
    /// Requests that the session has not picked up yet.
    pub sleeps: RefCell<Vec<Sleep>>,
    pub perturber: Option<Rc<Perturber>>,
    pub sample_records: usize,
}

pub(crate) struct Sleep {
    pub serial: u64,
    pub until: Time,
    pub wake: Box<dyn FnOnce()>,
}

/// Writes pairs to one edge.
pub struct OutputWriter<'a>(&'a TaskContext, usize);

impl OutputWriter<'_> {
    #[inline]
    pub fn write(&self, key: impl Encode, value: impl Encode) -> TaskResult {
        self.0.writer(self.1)?.write(key, value)
    }
}

/// Tez gives an ordered input six "Shuffle Errors" counters, which count against the limit.
const SHUFFLE_ERROR_COUNTERS: usize = 6;
const MAX_LOG_LINES: usize = 1000;
const MAX_TEXT_BYTES: usize = 8192;

impl TaskContext {
    pub(crate) fn new(
        identity: Identity,
        plan: Rc<VertexPlan>,
        environment: Rc<Environment>,
    ) -> Self {
        Self(Rc::new(Attempt {
            inputs: plan.inputs.iter().map(|_| OnceCell::new()).collect_vec(),
            source: OnceCell::new(),
            source_taken: Cell::new(0),
            writers: (0..=plan.outputs.len()).map(|_| RefCell::new(None)).collect_vec(),
            report: RefCell::default(),
            other_records: Cell::new(0),
            dropped_logs: Cell::new(0),
            last_found: Default::default(),
            kept: RefCell::default(),
            random: Cell::new(identity.random),
            asleep_until: Cell::new(Time::ZERO),
            on_end: Cell::new(None),
            aborted: Cell::new(false),
            used_index: Cell::new(false),
            used_random: Cell::new(false),
            identity,
            plan,
            environment,
        }))
    }

    pub fn vertex_name(&self) -> &str {
        &self.0.plan.name
    }

    pub fn task_index(&self) -> u32 {
        self.0.used_index.set(true);
        self.task()
    }

    /// From 0.
    pub fn attempt(&self) -> u32 {
        self.0.identity.attempt
    }

    /// Returns the index of the container that runs this attempt.
    pub fn container(&self) -> u32 {
        self.0.identity.container
    }

    pub fn parallelism(&self) -> u32 {
        self.0.identity.parallelism
    }

    /// This task's slice of the vertex's source.
    pub fn source<'a, T: Decode<'a>>(&'a self) -> impl Iterator<Item = Result<T>> {
        static NOTHING: Column = Column { cells: Vec::new(), heap: Vec::new() };
        let (records, rows) = (self.source_slice())
            .map_or((&NOTHING, 0..0), |piece| (&piece.segment.values, piece.rows.clone()));
        rows.zip(1..).map(|(row, taken)| {
            self.reach_in_source(taken);
            T::decode(records.get(row))
        })
    }

    /// The pairs of an unordered edge, named by its producer or group.
    pub fn input<'a, K: Decode<'a>, V: Decode<'a>>(
        &'a self,
        from: &str,
    ) -> TaskResult<impl Iterator<Item = Result<(K, V)>> + use<'a, K, V>> {
        let index = self.find_input(from)?;
        let input = self.open_input(index)?;
        if input.groups.is_some() {
            return Err(bad_input!(
                "the edge from \"{from}\" is ordered; read it with grouped_input"
            )
            .into());
        }
        Ok(input.rows().map(move |(segment, row)| {
            Ok((
                K::decode(segment.keys.get(row))
                    .map_err(|error| self.misread("key", index, error))?,
                V::decode(segment.values.get(row))
                    .map_err(|error| self.misread("value", index, error))?,
            ))
        }))
    }

    /// The keys of an ordered edge in order, each with all of its values.
    pub fn grouped_input<'a, K: Decode<'a>, V: Decode<'a>>(
        &'a self,
        from: &str,
    ) -> TaskResult<impl Iterator<Item = Result<(K, Vec<V>)>> + use<'a, K, V>> {
        let index = self.find_input(from)?;
        let input = self.open_input(index)?;
        if input.groups.is_none() {
            return Err(
                bad_input!("the edge from \"{from}\" is not ordered; read it with input").into()
            );
        }
        Ok(input.runs().map(move |(key, values, rows)| {
            Ok((
                K::decode(key).map_err(|error| self.misread("key", index, error))?,
                values.decode(rows).map_err(|error| self.misread("value", index, error))?,
            ))
        }))
    }

    #[cold]
    fn misread(&self, part: &str, input: usize, error: Error) -> Error {
        bad_input!("a {part} from \"{}\": {error}", self.0.plan.inputs[input].name)
    }

    /// The edge to a consumer.
    pub fn output(&self, to: &str) -> Result<OutputWriter<'_>> {
        self.find_output(to).map(|index| OutputWriter(self, index))
    }

    /// Adds a record to the vertex's own output, which the client reads when the DAG has succeeded.
    pub fn emit(&self, record: impl Encode) -> TaskResult {
        self.writer(self.0.plan.outputs.len())?.write_value(record)
    }

    /// Adds to a counter. Only the task's accepted attempt counts.
    pub fn increment(&self, group: &str, name: &str, amount: impl Into<f64>) -> Result<()> {
        let amount = amount.into();
        if !amount.is_finite() {
            return Err(bad_input!(
                "counter \"{name}\" cannot be incremented by {}",
                Decimal(amount)
            ));
        }
        if group == TASK_COUNTER || group == DAG_COUNTER {
            return Err(bad_input!("counter group \"{group}\" is dagling's own; use another name"));
        }
        let reserved = if self.0.plan.inputs.iter().any(|input| input.ordered) {
            SHUFFLE_ERROR_COUNTERS
        } else {
            0
        };
        self.0.report.borrow_mut().counters.add_user(group, name, amount, reserved)
    }

    /// Adds a line to the attempt's log, which keeps the first 1,000.
    pub fn log(&self, text: impl Into<String>) {
        let logs = &mut self.0.report.borrow_mut().logs;
        if logs.len() < MAX_LOG_LINES {
            logs.push(clip(text.into()));
        } else {
            self.0.dropped_logs.set(self.0.dropped_logs.get() + 1);
        }
    }

    /// Takes this long on the session clock, and no real time.
    pub fn spend(&self, ms: impl Into<Time>) {
        self.0
            .asleep_until
            .set(self.0.asleep_until.get().max(self.0.environment.now.get()) + ms.into());
    }

    /// For async processors: resumes this much later on the session clock.
    pub fn sleep<T: Into<Time>>(&self, ms: T) -> impl Future<Output = ()> + use<T> {
        let (wake, woken) = oneshot::channel();
        self.after(ms.into(), Box::new(move || _ = wake.send(())));
        async { _ = woken.await }
    }

    /// From 0 up to 1, in a sequence that is the same on every attempt of the task.
    pub fn random(&self) -> f64 {
        self.0.used_random.set(true);
        let mut random = self.0.random.get();
        let fraction = random.fraction();
        self.0.random.set(random);
        fraction
    }

    /// True once the attempt has been killed or has timed out.
    pub fn is_aborted(&self) -> bool {
        self.0.aborted.get()
    }
}

/// What built-ins, front ends and the session use.
impl TaskContext {
    pub(crate) fn plan(&self) -> &VertexPlan {
        &self.0.plan
    }

    /// Its index, for callers that are not the processor.
    pub(crate) fn task(&self) -> u32 {
        self.0.identity.task
    }

    /// Whether the processor has asked for its index, and whether for a random number.
    pub(crate) fn used_identity(&self) -> (bool, bool) {
        (self.0.used_index.get(), self.0.used_random.get())
    }

    pub(crate) fn store(&self) -> &Rc<Store> {
        &self.0.environment.store
    }

    pub(crate) fn source_slice(&self) -> Option<&Piece> {
        let slice = || {
            let whole = self.0.plan.source.as_ref()?.get(0)?.whole()?;
            let cut = |task: u32| {
                (whole.rows.len() as u64 * u64::from(task) / u64::from(self.parallelism())) as usize
            };
            let (task, len) = (self.task(), whole.rows.len() as u64);
            // A processor may count on having a record, so no slice is left without one.
            let varied = self.0.environment.perturber.as_ref().and_then(|perturber| {
                perturber.vertex_source(self.vertex_name()).slice(len, self.parallelism(), task, 1)
            });
            let rows = varied.map(|rows| rows.start as usize..rows.end as usize);
            let rows = rows.unwrap_or(cut(task)..cut(task + 1));
            self.sample_input(&whole.segment, rows.clone());
            Some(Piece { rows, ..whole })
        };
        self.0.source.get_or_init(slice).as_ref()
    }

    #[inline]
    pub(crate) fn reach_in_source(&self, taken: usize) {
        self.0.source_taken.set(self.0.source_taken.get().max(taken));
    }

    pub(crate) fn find_input(&self, from: &str) -> Result<usize> {
        let inputs = &self.0.plan.inputs;
        self.find("input from", from, &self.0.last_found[0], inputs.len(), &|at| &inputs[at].name)
    }

    pub(crate) fn find_output(&self, to: &str) -> Result<usize> {
        let outputs = &self.0.plan.outputs;
        self.find("output to", to, &self.0.last_found[1], outputs.len(), &|at| &outputs[at].name)
    }

    /// Starts at the last match, so that going through thousands of edges in turn stays linear.
    fn find<'a>(
        &self,
        what: &str,
        wanted: &str,
        last: &Cell<usize>,
        count: usize,
        name: &dyn Fn(usize) -> &'a str,
    ) -> Result<usize> {
        let found = (last.get()..count).chain(0..last.get()).find(|&at| name(at) == wanted);
        found.inspect(|&at| last.set(at)).ok_or_else(|| {
            let hint = suggest(wanted, (0..count).map(name));
            bad_input!("vertex \"{}\" has no {what} \"{wanted}\"{hint}", self.vertex_name())
        })
    }

    pub(crate) fn open_input(&self, index: usize) -> TaskResult<&Input> {
        let cell = &self.0.inputs[index];
        if let Some(input) = cell.get() {
            return Ok(input);
        }
        let plan = &self.0.plan.inputs[index];
        let watch = |source: &EdgeSource, pieces: &[Piece]| self.count_read(source, pieces);
        let input = Input::fetch(plan, &self.0.identity, &watch, &|pieces| {
            if let Some(perturber) = &self.0.environment.perturber
                && (plan.ordered || !matches!(plan.routing, Routing::OneToOne))
            {
                // Tez's sort is not stable, but an unordered edge keeps each producer's order.
                let site = perturber.edge(&plan.name, self.vertex_name(), plan.combined);
                site.reorder(pieces, !plan.ordered, self.store());
            }
        })?;
        Ok(cell.get_or_init(|| input))
    }

    pub(crate) fn count_read(&self, source: &EdgeSource, pieces: &[Piece]) {
        let records: usize = pieces.iter().map(Piece::records).sum();
        if records > 0 {
            self.0.report.borrow_mut().read.push(EdgeCount(source.edge, records as u32));
        }
        if let Some((mut kept, _)) = self.samples() {
            samples::add_fetch(&mut kept.2, source, pieces);
            drop(kept);
            pieces.iter().for_each(|piece| self.sample_input(&piece.segment, piece.rows.clone()));
        }
    }

    /// The attempt's samples and the most records in a list of them, if the session keeps any.
    pub(crate) fn samples(&self) -> Option<(RefMut<'_, Sampled>, usize)> {
        let most = self.0.environment.sample_records;
        let report = (most > 0).then(|| self.0.report.borrow_mut())?;
        Some((RefMut::map(report, |report| &mut **report.samples.get_or_insert_default()), most))
    }

    pub(crate) fn sample_input(&self, segment: &Segment, rows: Range<usize>) {
        if let Some((mut kept, most)) = self.samples() {
            samples::add_rows(kept.input(), most, segment, rows);
        }
    }

    /// Adds to a built-in counter of records, which also take modelled time.
    pub(crate) fn count_records(&self, name: &'static str, records: usize) {
        self.count(name, records);
        self.0.other_records.set(self.0.other_records.get() + records);
    }

    pub(crate) fn count(&self, name: &'static str, count: usize) {
        self.0.report.borrow_mut().counters.add(TASK_COUNTER, name, count as f64);
    }

    /// The writer of an output, or one past the last for emitted records.
    #[inline]
    pub(crate) fn writer(&self, index: usize) -> Result<RefMut<'_, Box<Writer>>> {
        self.writer_with(index, || {
            self.0.plan.outputs.get(index)?.combiner.as_ref().map(|make| make())
        })
    }

    /// The same, with a combiner that only the processor knows.
    #[inline]
    pub(crate) fn writer_with(
        &self,
        index: usize,
        combiner: impl FnOnce() -> Option<Box<dyn Combiner>>,
    ) -> Result<RefMut<'_, Box<Writer>>> {
        let slot = self.0.writers[index].try_borrow_mut().map_err(|_| {
            Error::IllegalState("a combiner cannot write to the edge that it combines".into())
        })?;
        Ok(RefMut::map(slot, |slot| {
            slot.get_or_insert_with(|| Box::new(Writer::new(self.store().lease(), combiner())))
        }))
    }

    /// Puts a partition in a cache, if the attempt is accepted.
    pub(crate) fn keep(&self, shelf: Rc<Shelf>, partition: u32, segment: Rc<Segment>) {
        self.0.kept.borrow_mut().push((shelf, partition, segment));
    }

    /// A partition that this attempt has put in a cache, where nobody else can see it yet.
    pub(crate) fn kept(&self, shelf: &Rc<Shelf>, partition: u32) -> Option<Rc<Segment>> {
        let kept = self.0.kept.borrow();
        kept.iter()
            .rfind(|kept| Rc::ptr_eq(&kept.0, shelf) && kept.1 == partition)
            .map(|kept| kept.2.clone())
    }

    pub(crate) fn after(&self, span: Time, wake: Box<dyn FnOnce()>) {
        let until = self.0.environment.now.get() + span;
        self.0.asleep_until.set(self.0.asleep_until.get().max(until));
        self.0.environment.sleeps.borrow_mut().push(Sleep {
            serial: self.0.identity.serial,
            until,
            wake,
        });
    }

    /// `hook` will be told whether the master accepted the attempt.
    pub(crate) fn on_end(&self, hook: Box<dyn FnOnce(bool)>) {
        self.0.on_end.set(Some(hook));
    }

    /// Returns the hook, to be called when user code may run.
    pub(crate) fn end(&self, accepted: bool) -> Option<Box<dyn FnOnce(bool)>> {
        self.0.aborted.set(!accepted);
        self.0.on_end.take()
    }
}

/// Bounds text that goes into the history.
pub(crate) fn clip(mut text: String) -> String {
    if text.len() > MAX_TEXT_BYTES {
        let end = text.floor_char_boundary(MAX_TEXT_BYTES);
        text = format!("{}…", text.get(..end).unwrap_or_default());
    }
    text
}
