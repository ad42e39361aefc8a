//! Judges what the status calls say: at any moment, and when a run has ended.

use crate::code::Code;
use crate::plain::{self, Choices, TaskOutcome};
use crate::scenario::Scenario;
use dagling::history::{
    AttemptCause, AttemptState, StatusSource, TaskState, TaskStatus, VertexState,
};
use dagling::session::Metrics;
use dagling::{DagClient, DagState, DagStatus, Session, SessionOptions, Time};
use std::cmp::Ordering;

/// What holds of a DAG after every event.
pub fn check_progress(status: &DagStatus, metrics: &Metrics) {
    let mut sums = [0; 3];
    for (_, progress) in &status.vertex_progress.0 {
        let (total, running) = (progress.total_task_count, progress.running_task_count);
        let ended =
            progress.succeeded_task_count + progress.failed_task_count + progress.killed_task_count;
        assert!(ended + running <= total, "progress does not add up");
        assert!(!status.is_completed || ended == total, "a finished DAG has unfinished tasks");
        sums = [sums[0] + total, sums[1] + running, sums[2] + progress.succeeded_task_count];
    }
    let all = status.progress;
    assert_eq!(sums, [all.total_task_count, all.running_task_count, all.succeeded_task_count]);
    assert!(metrics.master_down || all.running_task_count <= metrics.busy_slots);
    let source = match (status.is_completed, metrics.master_down) {
        (true, _) => StatusSource::History,
        (false, true) => StatusSource::Cache,
        (false, false) => StatusSource::Am,
    };
    assert_eq!(status.source, source);
}

/// A run that has ended.
pub struct Ending<'a> {
    pub scenario: &'a Scenario,
    pub job: usize,
    pub code: &'a Code,
    pub client: &'a DagClient,
    /// By vertex.
    pub tasks: Vec<Vec<TaskStatus>>,
    pub now: Time,
}

impl Ending<'_> {
    pub fn check(&self) {
        let status = self.client.dag_status(&[]).unwrap();
        let mut excuse = false;
        for (vertex, spec) in self.code.job.vertices.iter().enumerate() {
            let tasks = &self.tasks[vertex];
            tasks.iter().for_each(|task| self.check_task(vertex, task));
            let count = |state| tasks.iter().filter(|task| task.state == state).count() as u32;
            let seen = self.client.vertex_status(spec.name, &[]).unwrap();
            assert_eq!(seen.progress.succeeded_task_count, count(TaskState::Succeeded));
            assert_eq!(seen.progress.failed_task_count, count(TaskState::Failed));
            let too_many = f64::from(count(TaskState::Failed)) * 100.0
                > spec.max_failed_percent * tasks.len() as f64;
            match seen.state {
                VertexState::Succeeded => assert!(!too_many, "{} succeeded", spec.name),
                VertexState::Killed => assert!(!too_many && status.state != DagState::Succeeded),
                VertexState::Failed => {
                    assert!(too_many || spec.failing_commits > Some(0), "{} failed", spec.name);
                    excuse = true;
                }
                state => panic!("{} is {state} in a finished DAG", spec.name),
            }
        }
        assert_eq!(status.state == DagState::Failed, excuse, "it ended {}", status.state);
        assert!(self.has_expected_sla_events(&status), "{:?}", status.sla);
        match status.state {
            DagState::Killed => assert!(self.scenario.may_kill(self.job), "nothing killed it"),
            DagState::Succeeded => self.check_output(),
            state => assert_eq!(state, DagState::Failed),
        }
    }

    fn has_expected_sla_events(&self, status: &DagStatus) -> bool {
        let event_count = status.sla.len();
        let Some(sla_ms) = self.code.job.sla_ms else { return event_count == 0 };
        if status.start_ms.is_some() {
            return event_count == 3;
        }
        // A DAG that was killed in the queue misses its start only at the deadline.
        match self.now.cmp(&(status.submit_ms + (sla_ms / 2).into())) {
            Ordering::Less => event_count == 1,
            Ordering::Equal => (1..=2).contains(&event_count),
            Ordering::Greater => event_count == 2,
        }
    }

    fn check_task(&self, vertex: usize, task: &TaskStatus) {
        let count = |state| task.attempts.iter().filter(|attempt| attempt.state == state).count();
        assert_eq!(count(AttemptState::Starting) + count(AttemptState::Running), 0);
        assert_eq!(count(AttemptState::Succeeded), usize::from(task.state == TaskState::Succeeded));
        for (attempt, number) in task.attempts.iter().zip(0..) {
            assert_eq!(attempt.reason.is_some(), number > 0, "the reason of {}", attempt.id);
            let needed = match attempt.cause {
                Some(AttemptCause::OutputLost) => self.scenario.may_lose_output(self.job),
                Some(AttemptCause::InputChanged) => {
                    self.scenario.may_skip_in_rerun() || !self.code.job.is_steady()
                }
                _ => true,
            };
            assert!(needed, "the work of {} was done again for nothing", attempt.id);
        }
        assert!(
            task.state != TaskState::Failed || self.scenario.may_fail(self.job, vertex, task.index),
            "{} should have survived: {:?}",
            task.id,
            task.diagnostics
        );
    }

    fn check_output(&self) {
        let vertices = &self.code.job.vertices;
        let outputs: Vec<Vec<Vec<u32>>> =
            vertices.iter().map(|spec| self.client.output(spec.name).unwrap()).collect();
        for ((spec, effects), output) in
            vertices.iter().zip(&*self.code.effects.borrow()).zip(&outputs)
        {
            let expected = spec.failing_commits.map(|_| output);
            assert_eq!(effects.committed.as_ref(), expected, "what {} committed", spec.name);
        }
        let outcomes = self.tasks.iter().zip(outputs).map(|(tasks, output)| {
            tasks.iter().zip(output).map(|(task, emitted)| outcome(task, emitted)).collect()
        });
        let outcomes: Vec<Vec<TaskOutcome>> = outcomes.collect();
        assert_eq!(outcomes, plain::evaluate(&self.code.job, &self.choices()), "job {}", self.job);
        if self.code.job.is_steady() {
            self.compare_with_clean_run();
        }
    }

    fn choices(&self) -> Vec<Choices> {
        let draw = |task: &TaskStatus| {
            (task.state == TaskState::Succeeded)
                .then(|| task.counters.get("sim", "draw").unwrap_or_default() as u32)
        };
        let choices = self.code.job.vertices.iter().zip(&self.tasks).map(|(spec, tasks)| Choices {
            // With at most four partitions, each count of tasks comes from one span.
            span: spec.tasks.div_ceil(tasks.len().max(1) as u32),
            draws: tasks.iter().map(draw).collect(),
        });
        choices.collect()
    }

    fn compare_with_clean_run(&self) {
        let session = Session::new(SessionOptions::default()).unwrap();
        let clean = session.submit_dag(Code::new(self.code.job.clone(), false).dag()).unwrap();
        clean.wait_for_completion(&[]).unwrap();
        for (spec, tasks) in self.code.job.vertices.iter().zip(&self.tasks) {
            assert_eq!(self.client.output::<u32>(spec.name), clean.output(spec.name));
            for (task, clean) in tasks.iter().zip(clean.tasks(spec.name).unwrap()) {
                let useful = task.counters.iter().filter(|counter| counter.1 != "NUM_SPECULATIONS");
                assert!(useful.eq(clean.counters.iter()), "the counters of {}", task.id);
            }
        }
        assert_eq!(self.client.graph().edges, clean.graph().edges);
    }
}

fn outcome(task: &TaskStatus, emitted: Vec<u32>) -> TaskOutcome {
    let count = |name| task.counters.get("TaskCounter", name).unwrap_or_default() as usize;
    TaskOutcome {
        emitted,
        input_records: count("INPUT_RECORDS_PROCESSED"),
        reduce_input_records: count("REDUCE_INPUT_RECORDS"),
        output_records: count("OUTPUT_RECORDS"),
    }
}
