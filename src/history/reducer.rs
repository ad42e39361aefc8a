//! Folds events into the state of a DAG. It takes no decisions, and as events may come from a
//! file, it refuses those that do not fit instead of trusting them.

use super::totals::Totals;
use super::{
    AttemptCause, AttemptRef, AttemptState, DagCause, DagState, Entry, Event, Progress, Reason,
    Report, SlaEvent, TaskState, VertexCause, VertexState,
};
use crate::graph::{Graph, MAX_TASKS, MAX_VERTICES};
use crate::{HashMap, Time};
use dagling_kernel::sort::sorted;
use std::cell::Cell;
use std::rc::Rc;

/// One DAG as of some event.
pub(crate) struct DagView {
    pub number: u32,
    pub name: String,
    pub graph: Graph,
    pub numbers: HashMap<String, u32>,
    planned_tasks: u64,
    pub vertices: Vec<VertexView>,
    /// For each edge, the records of the attempts that count.
    pub edges: Vec<EdgeView>,
    pub run: u32,
    pub state: DagState,
    pub cause: Option<DagCause>,
    /// The state that it was in before it ended.
    pub ended_from: DagState,
    pub master_down: bool,
    pub submitted: Time,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    pub notes: Vec<String>,
    pub sla: Vec<SlaEvent>,
}

#[derive(Clone, Default)]
pub(crate) struct EdgeView {
    pub written: u64,
    pub read: u64,
}

pub(crate) struct VertexView {
    pub state: VertexState,
    pub cause: Option<VertexCause>,
    pub ended_from: VertexState,
    pub parallelism: u32,
    /// How many partitions each task reads, once auto-parallelism has decided.
    pub span: Option<u32>,
    pub skipped: Vec<(u32, u32)>,
    /// Only tasks that have had an attempt.
    pub tasks: HashMap<u32, TaskView>,
    /// The tasks from this index on have at most a first attempt that waits, which counts for nothing.
    pub active_below: u32,
    pub settled: Cell<Totals>,
    pub progress: Progress,
    pub committed: bool,
    pub breakpoint_hit: bool,
    /// A rerun kept all of its work.
    pub kept: bool,
    pub skip_reason: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub(crate) struct TaskView {
    pub failed: bool,
    pub attempts: Vec<AttemptView>,
    /// How many of those were made by earlier runs.
    pub inherited: u32,
}

pub(crate) struct AttemptView {
    pub state: AttemptState,
    pub cause: Option<AttemptCause>,
    pub reason: Option<Reason>,
    /// Its container and slot.
    pub place: Option<(u32, u32)>,
    pub start: Option<Time>,
    pub end: Option<Time>,
    /// True even if its output was lost later.
    pub once_succeeded: bool,
    pub lost: Option<Time>,
    pub report: Option<Rc<Report>>,
}

impl AttemptView {
    pub fn is_live(&self) -> bool {
        matches!(self.state, AttemptState::Starting | AttemptState::Running)
    }
}

impl TaskView {
    /// The attempt whose output and counters count, and its number.
    pub fn accepted(&self) -> Option<(u32, &AttemptView)> {
        let number = self
            .recent()
            .position(|attempt| attempt.state == AttemptState::Succeeded)
            .map(|back| self.attempts.len() - 1 - back)?;
        Some((number as u32, &self.attempts[number]))
    }

    fn recent(&self) -> impl Iterator<Item = &AttemptView> {
        self.attempts.iter().rev()
    }

    /// Its state while its vertex is alive.
    fn state(&self) -> TaskState {
        let has = |state| self.recent().any(|attempt| attempt.state == state);
        if self.failed {
            TaskState::Failed
        } else if has(AttemptState::Succeeded) {
            TaskState::Succeeded
        } else if has(AttemptState::Running) {
            TaskState::Running
        } else {
            TaskState::Scheduled
        }
    }
}

impl VertexView {
    fn new(parallelism: u32) -> Self {
        Self {
            state: VertexState::New,
            cause: None,
            ended_from: VertexState::New,
            parallelism,
            span: None,
            skipped: Vec::new(),
            tasks: HashMap::default(),
            active_below: 0,
            settled: Cell::default(),
            progress: Progress::default(),
            committed: false,
            breakpoint_hit: false,
            kept: false,
            skip_reason: None,
            notes: Vec::new(),
        }
    }

    fn ended_badly(&self) -> bool {
        matches!(self.state, VertexState::Failed | VertexState::Killed)
    }

    /// The indices of the tasks that belong to this DAG.
    pub fn own_tasks(&self) -> impl Iterator<Item = u32> {
        let starts = std::iter::once(0).chain(self.skipped.iter().map(|range| range.1));
        let ends = self.skipped.iter().map(|range| range.0).chain([self.parallelism]);
        starts.zip(ends).flat_map(|(start, end)| start..end)
    }

    /// The tasks that have had an attempt, in order.
    pub fn tried_tasks(&self) -> impl Iterator<Item = (u32, &TaskView)> {
        sorted(&mut self.tasks.keys().copied())
            .into_iter()
            .map(|index| (index, &self.tasks[&index]))
    }

    pub fn task_state(&self, task: u32) -> TaskState {
        match self.tasks.get(&task).map_or(TaskState::New, TaskView::state) {
            TaskState::New | TaskState::Scheduled | TaskState::Running if self.ended_badly() => {
                TaskState::Killed
            }
            state => state,
        }
    }

    pub fn progress(&self) -> Progress {
        let mut progress = self.progress;
        progress.total_task_count =
            self.parallelism - self.skipped.iter().map(|(start, end)| end - start).sum::<u32>();
        if self.ended_badly() {
            progress.running_task_count = 0;
            progress.killed_task_count = progress
                .total_task_count
                .saturating_sub(progress.succeeded_task_count + progress.failed_task_count);
        }
        progress
    }

    /// Changes a task, and keeps the counts of task states true.
    fn update(
        &mut self,
        task: u32,
        change: &mut dyn FnMut(&mut TaskView, &mut Progress) -> Option<()>,
    ) -> Option<()> {
        (task < self.parallelism).then_some(())?;
        if task < self.settled.get_mut().tasks {
            self.settled.take();
        }
        let (after_it, task) = (task + 1, self.tasks.entry(task).or_default());
        let before = task.state();
        change(task, &mut self.progress)?;
        if !matches!(task.attempts[..], [AttemptView { state: AttemptState::Starting, .. }]) {
            self.active_below = self.active_below.max(after_it);
        }
        if let Some(count) = self.progress.count_of(before) {
            *count -= 1;
        }
        if let Some(count) = self.progress.count_of(task.state()) {
            *count += 1;
        }
        Some(())
    }
}

/// Far above what retries, losses and restarts reach. It bounds the work that a file can ask for.
const MAX_ATTEMPTS: usize = 10_000;
/// Likewise: a rerun takes a few bytes to ask for, and goes through the whole DAG.
pub(crate) const MAX_RERUNS: u32 = 1000;

impl DagView {
    pub fn new(number: u32, name: String) -> Self {
        Self {
            number,
            name,
            graph: Graph::default(),
            numbers: HashMap::default(),
            planned_tasks: 0,
            vertices: Vec::new(),
            edges: Vec::new(),
            run: 0,
            state: DagState::Submitted,
            cause: None,
            ended_from: DagState::Submitted,
            master_down: false,
            submitted: Time::ZERO,
            started: None,
            ended: None,
            notes: Vec::new(),
            sla: Vec::new(),
        }
    }

    /// `None` if the event cannot follow those before it.
    pub fn apply(&mut self, Entry(at, event): &Entry) -> Option<()> {
        let at = *at;
        match event {
            Event::Planned(graph) => self.plan(at, graph)?,
            &Event::Dag(state, cause) => {
                if state == DagState::Running {
                    self.started.get_or_insert(at);
                }
                self.ended = state.is_completed().then_some(at);
                self.ended_from = std::mem::replace(&mut self.state, state);
                self.cause = cause;
            }
            &Event::Vertex(vertex, state, cause) => {
                let vertex = self.vertex(vertex)?;
                if vertex.state != VertexState::Terminating {
                    vertex.ended_from = vertex.state;
                }
                (vertex.state, vertex.cause) = (state, cause);
            }
            Event::Skipped(vertex, ranges) => {
                let vertex = self.vertex(*vertex)?;
                ranges
                    .iter()
                    .flat_map(|range| [range.0, range.1])
                    .chain([vertex.parallelism])
                    .is_sorted()
                    .then_some(())?;
                vertex.skipped.clone_from(ranges);
            }
            Event::SkipReason(vertex, reason) => {
                self.vertex(*vertex)?.skip_reason = Some(reason.clone())
            }
            &Event::Resized(vertex, span) => {
                let vertex =
                    self.vertex(vertex).filter(|vertex| span > 0 && vertex.skipped.is_empty())?;
                (vertex.parallelism, vertex.span) = (vertex.parallelism.div_ceil(span), Some(span));
            }
            &Event::Created(attempt, reason) => self.create(attempt, reason)?,
            &Event::Started(AttemptRef(vertex, task, number), container, slot) => {
                self.vertex(vertex)?.update(task, &mut |task, _| {
                    let attempt = task
                        .attempts
                        .get_mut(number as usize)
                        .filter(|attempt| attempt.state == AttemptState::Starting)?;
                    (attempt.state, attempt.start, attempt.place) =
                        (AttemptState::Running, Some(at), Some((container, slot)));
                    Some(())
                })?;
            }
            Event::Ended(attempt, cause, report) => self.end(at, *attempt, *cause, report)?,
            &Event::TaskFailed(vertex, task) => {
                self.vertex(vertex)?.update(task, &mut |task, _| {
                    task.failed = true;
                    Some(())
                })?
            }
            &Event::Committed(vertex) => self.vertex(vertex)?.committed = true,
            &Event::Breakpoint(vertex) => self.vertex(vertex)?.breakpoint_hit = true,
            Event::Note(Some(vertex), text) => self.vertex(*vertex)?.notes.push(text.clone()),
            Event::Note(None, text) => self.notes.push(text.clone()),
            &Event::MasterDown(down) => self.master_down = down,
            &Event::Sla(event) => self.sla.push(event),
            Event::Rerun(kept) => self.rerun(kept)?,
        }
        Some(())
    }

    fn vertex(&mut self, vertex: u32) -> Option<&mut VertexView> {
        self.vertices.get_mut(vertex as usize)
    }

    fn plan(&mut self, at: Time, more: &Graph) -> Option<()> {
        if self.vertices.is_empty() {
            self.submitted = at;
        }
        for vertex in &more.vertices {
            self.numbers
                .insert(vertex.name.clone(), self.vertices.len() as u32)
                .is_none()
                .then_some(())?;
            self.vertices.push(VertexView::new(vertex.tasks));
            self.planned_tasks += u64::from(vertex.tasks);
        }
        self.graph.append(more);
        self.edges.resize(self.graph.edges.len(), EdgeView::default());
        let joined =
            more.edges.iter().all(|edge| (edge.from.max(edge.to) as usize) < self.vertices.len());
        (joined && self.vertices.len() <= MAX_VERTICES && self.planned_tasks <= MAX_TASKS)
            .then_some(())
    }

    fn create(
        &mut self,
        AttemptRef(vertex, task, number): AttemptRef,
        reason: Option<Reason>,
    ) -> Option<()> {
        if let Some(reason) = reason {
            self.vertex(reason.vertex)?;
        }
        let vertex = self.vertex(vertex)?;
        (vertex.kept, vertex.committed) = (false, false);
        vertex.update(task, &mut |task, _| {
            (task.attempts.len() == number as usize && task.attempts.len() < MAX_ATTEMPTS)
                .then_some(())?;
            // Nearly every task has one attempt, and a DAG may have a million tasks.
            task.attempts.reserve_exact(usize::from(task.attempts.is_empty()));
            task.attempts.push(AttemptView {
                state: AttemptState::Starting,
                cause: None,
                reason,
                place: None,
                start: None,
                end: None,
                once_succeeded: false,
                lost: None,
                report: None,
            });
            Some(())
        })
    }

    fn end(
        &mut self,
        at: Time,
        AttemptRef(vertex, task, number): AttemptRef,
        cause: Option<AttemptCause>,
        report: &Option<Rc<Report>>,
    ) -> Option<()> {
        let edges = &mut self.edges;
        self.vertices.get_mut(vertex as usize)?.update(task, &mut |task, progress| {
            let attempt = task.attempts.get_mut(number as usize)?;
            match (attempt.state, cause) {
                (AttemptState::Succeeded, Some(_)) => {
                    attempt.lost = Some(at);
                    count_edges(edges, attempt, u64::wrapping_sub)?
                }
                (AttemptState::Starting | AttemptState::Running, _) => {
                    (attempt.end, attempt.report) = (Some(at), report.clone())
                }
                _ => return None,
            }
            attempt.cause = cause;
            attempt.state = cause.map_or(AttemptState::Succeeded, AttemptCause::state);
            attempt.once_succeeded |= cause.is_none();
            match cause {
                None => count_edges(edges, attempt, u64::wrapping_add)?,
                Some(cause) => progress.count_attempt(cause),
            }
            Some(())
        })
    }

    /// As in Oozie, what runs again loses its earlier record.
    fn rerun(&mut self, kept: &[u32]) -> Option<()> {
        (self.run < MAX_RERUNS).then_some(())?;
        let mut keeps = vec![false; self.vertices.len()];
        for &vertex in kept {
            *keeps.get_mut(vertex as usize)? = true;
        }
        self.edges.fill(EdgeView::default());
        for ((vertex, info), keeps) in self.vertices.iter_mut().zip(&self.graph.vertices).zip(keeps)
        {
            let mut old = std::mem::replace(vertex, VertexView::new(info.tasks));
            if !keeps {
                continue;
            }
            old.tasks.retain(|_, task| {
                task.inherited = task.attempts.len() as u32;
                task.state() == TaskState::Succeeded
            });
            for attempt in old.tasks.values().flat_map(|task| &task.attempts) {
                match attempt.cause {
                    Some(cause) => vertex.progress.count_attempt(cause),
                    None if attempt.once_succeeded => {
                        count_edges(&mut self.edges, attempt, u64::wrapping_add)?
                    }
                    None => {}
                }
            }
            vertex.progress.succeeded_task_count = old.tasks.len() as u32;
            vertex.kept = old.tasks.len() == old.parallelism as usize;
            vertex.committed = old.committed && vertex.kept;
            vertex.active_below = old.active_below;
            (vertex.parallelism, vertex.span, vertex.tasks) =
                (old.parallelism, old.span, old.tasks);
        }
        self.run += 1;
        (self.state, self.cause, self.started, self.ended) =
            (DagState::Submitted, None, None, None);
        self.master_down = false;
        self.notes.clear();
        self.sla.clear();
        Some(())
    }
}

fn count_edges(
    edges: &mut [EdgeView],
    attempt: &AttemptView,
    change: fn(u64, u64) -> u64,
) -> Option<()> {
    let Some(report) = &attempt.report else { return Some(()) };
    for count in &report.written {
        let edge = edges.get_mut(count.0 as usize)?;
        edge.written = change(edge.written, count.1.into());
    }
    for count in &report.read {
        let edge = edges.get_mut(count.0 as usize)?;
        edge.read = change(edge.read, count.1.into());
    }
    Some(())
}
