//! Answers status calls from the reducer's state.

use super::ids::{attempt_id, dag_id, task_id, vertex_id};
use super::reducer::{AttemptView, DagView, TaskView, VertexView};
use super::*;
use crate::collect::CollectVec;
use crate::error::{Error, Result};
use crate::graph::Movement;
use crate::graph::unknown_vertex;
use crate::{Counters, Entries};

impl DagView {
    pub fn find_vertex(&self, name: &str) -> Result<u32> {
        let names = self.graph.vertices.iter().map(|vertex| vertex.name.as_str());
        self.numbers.get(name).copied().ok_or_else(|| Error::BadInput(unknown_vertex(name, names)))
    }

    pub fn vertex_name(&self, vertex: u32) -> &str {
        &self.graph.vertices[vertex as usize].name
    }

    pub fn progress(&self) -> Progress {
        self.vertices.iter().map(VertexView::progress).fold(Progress::default(), Progress::plus)
    }

    /// It has no counters if their sum is past the limits, as a wait must always give a status.
    pub fn status(&self, options: &[StatusOption], memory: Option<MemoryUsage>) -> DagStatus {
        let named = self.graph.vertices.iter().zip(&self.vertices);
        DagStatus {
            id: dag_id(self.number),
            name: self.name.clone(),
            run: self.run,
            state: self.state,
            is_completed: self.state.is_completed(),
            source: match (self.state.is_completed(), self.master_down) {
                (true, _) => StatusSource::History,
                (false, true) => StatusSource::Cache,
                (false, false) => StatusSource::Am,
            },
            progress: self.progress(),
            vertex_progress: Entries(
                named.map(|(info, vertex)| (info.name.clone(), vertex.progress())).collect_vec(),
            ),
            diagnostics: self.diagnostics(),
            submit_ms: self.submitted,
            start_ms: self.started,
            end_ms: self.ended,
            sla: self.sla.clone(),
            counters: options
                .contains(&StatusOption::GetCounters)
                .then(|| self.counters().ok())
                .flatten(),
            memory,
        }
    }

    pub fn vertex_status(&self, name: &str, options: &[StatusOption]) -> Result<VertexStatus> {
        let index = self.find_vertex(name)?;
        let vertex = &self.vertices[index as usize];
        Ok(VertexStatus {
            id: vertex_id(self.number, index),
            name: name.into(),
            state: vertex.state,
            progress: vertex.progress(),
            diagnostics: self.vertex_diagnostics(index),
            counters: options
                .contains(&StatusOption::GetCounters)
                .then(|| vertex.counters())
                .transpose()?,
        })
    }

    pub fn tasks(&self, name: &str) -> Result<Vec<TaskStatus>> {
        let vertex = self.find_vertex(name)?;
        Ok(self.vertices[vertex as usize]
            .own_tasks()
            .map(|task| self.task_status(vertex, task))
            .collect_vec())
    }

    /// Only those with an attempt, as a DAG that ended early may have a million without.
    #[cfg(target_arch = "wasm32")]
    pub fn tried_tasks(&self, name: &str) -> Result<Vec<TaskStatus>> {
        let vertex = self.find_vertex(name)?;
        let mut tasks = Vec::new();
        for (task, _) in self.vertices[vertex as usize].tried_tasks() {
            tasks.push(self.task_status(vertex, task));
        }
        Ok(tasks)
    }

    pub fn task(&self, name: &str, task: u32) -> Result<TaskStatus> {
        let vertex = self.find_vertex(name)?;
        match self.vertices[vertex as usize].parallelism {
            count if task < count => Ok(self.task_status(vertex, task)),
            count => Err(Error::BadInput(format!(
                "vertex \"{name}\" has {count} tasks, so there is no task {task}"
            ))),
        }
    }

    fn task_status(&self, vertex: u32, index: u32) -> TaskStatus {
        let untried = TaskView::default();
        let task = self.vertices[vertex as usize].tasks.get(&index).unwrap_or(&untried);
        let mut counters = Counters::default();
        task.add_counters(&mut counters);
        let attempts = task.attempts.iter().zip(0..).map(|(attempt, number)| {
            self.attempt_status(AttemptRef(vertex, index, number), attempt)
        });
        TaskStatus {
            id: task_id(self.number, vertex, index),
            index,
            state: self.vertices[vertex as usize].task_state(index),
            counters,
            diagnostics: task.diagnostics(),
            attempts: attempts.collect_vec(),
        }
    }

    fn attempt_status(&self, id: AttemptRef, attempt: &AttemptView) -> AttemptStatus {
        let report = attempt.report.as_deref();
        AttemptStatus {
            id: attempt_id(self.number, id),
            state: attempt.state,
            cause: attempt.cause,
            reason: attempt.reason.map(|reason| self.explain(reason)),
            container: attempt.place.map(|place| place.0),
            slot: attempt.place.map(|place| place.1),
            start_ms: attempt.start,
            end_ms: attempt.end,
            lost_ms: attempt.lost,
            counters: report.map(|report| report.counters.clone()).unwrap_or_default(),
            diagnostics: attempt.diagnostic().map(String::from).into_iter().collect_vec(),
            logs: report.map(|report| report.logs.clone()).unwrap_or_default(),
            samples: report.and_then(|report| report.samples.as_deref()).map(Sampled::status),
        }
    }

    pub fn stages(&self) -> Vec<StageStatus> {
        let mut stages: Vec<StageStatus> = (self.graph.vertices.iter().zip(&self.vertices))
            .map(|(info, vertex)| {
                let own = vertex.progress().total_task_count;
                let skipped = vertex.is_skipped();
                StageStatus {
                    name: info.name.clone(),
                    tasks: if skipped { vertex.parallelism } else { own },
                    skipped,
                    shuffle_write_records: 0,
                    shuffle_read_records: 0,
                    operators: info.stage.as_ref().map(|stage| stage.operators.clone()),
                    ends_because: info.stage.as_ref().map(|stage| stage.ends_because.clone()),
                    skipped_because: skipped.then(|| {
                        vertex
                            .skip_reason
                            .as_deref()
                            .unwrap_or("The rerun kept its work from an earlier run.")
                            .into()
                    }),
                }
            })
            .collect_vec();
        for (edge, counts) in
            self.graph.edges.iter().zip(&self.edges).filter(|(edge, _)| edge.movement.is_wide())
        {
            // An RDD stage writes one shuffle, however many stages read it.
            let shared = self.graph.vertices[edge.from as usize].stage.is_some();
            let written = &mut stages[edge.from as usize].shuffle_write_records;
            *written =
                if shared { counts.written.max(*written) } else { *written + counts.written };
            stages[edge.to as usize].shuffle_read_records += counts.read;
        }
        stages
    }

    pub fn count_shuffles(&self) -> usize {
        let mut reader_counts = vec![0; self.vertices.len()];
        for edge in &self.graph.edges {
            let is_shuffle = matches!(edge.movement, Movement::ScatterGather | Movement::Custom);
            reader_counts[edge.from as usize] += usize::from(is_shuffle);
        }
        let vertices = self.graph.vertices.iter().zip(&self.vertices).zip(reader_counts);
        vertices
            .filter(|((_, vertex), _)| !vertex.is_skipped())
            // An RDD stage writes one shuffle, however many stages read it.
            .map(|((info, _), count)| if info.stage.is_some() { count.min(1) } else { count })
            .sum()
    }

    pub fn graph_status(&self) -> GraphStatus {
        let vertices =
            self.graph.vertices.iter().zip(&self.vertices).map(|(info, vertex)| GraphVertex {
                name: info.name.clone(),
                state: vertex.state,
                progress: vertex.progress(),
                container_group: info.container_group.clone(),
                task_states: vertex.task_letters(),
            });
        let edges = self.graph.edges.iter().zip(&self.edges).map(|(edge, counts)| GraphEdge {
            from: self.vertex_name(edge.from).into(),
            to: self.vertex_name(edge.to).into(),
            movement: edge.movement,
            wide: edge.movement.is_wide(),
            ordered: edge.ordered,
            combined: edge.combined,
            records_written: counts.written,
            records_read: counts.read,
        });
        GraphStatus { vertices: vertices.collect_vec(), edges: edges.collect_vec() }
    }
}

impl Sampled {
    fn status(&self) -> Samples {
        let mut fetched = Vec::new();
        for counts in self.2.chunk_by(|a, b| a.0 == b.0) {
            let mut records = Vec::new();
            counts.iter().for_each(|count| records.push(count.1));
            fetched.push(Fetch { edge: counts[0].0, records });
        }
        Samples { input: self.0.clone(), output: self.1.clone(), fetched }
    }
}

impl VertexView {
    fn is_skipped(&self) -> bool {
        self.kept || (self.progress().total_task_count == 0 && !self.skipped.is_empty())
    }

    fn task_letters(&self) -> String {
        let mut letters = vec![b'-'; self.parallelism as usize];
        for task in self.own_tasks() {
            let letter = b"NQRSFK"[self.task_state(task) as usize];
            let repeated = self.tasks.get(&task).is_some_and(|task| task.attempts.len() > 1);
            letters[task as usize] = if repeated { letter.to_ascii_lowercase() } else { letter };
        }
        letters.into_iter().map(char::from).collect()
    }
}
