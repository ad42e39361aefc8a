//! Oozie's rerun: which work the next run keeps, and when it is refused.

use super::Rerun;
use super::core::Core;
use super::jobs::Job;
use crate::Time;
use crate::collect::CollectVec;
use crate::error::{Error, Result, bad_input};
use crate::history::{self, DagView, VertexState, dag_id};
use dagling_kernel::sort::order_by;

impl Job {
    /// The vertices that keep their succeeded tasks in a rerun.
    fn kept_by(&self, rerun: &Rerun, view: &DagView) -> Result<Vec<u32>> {
        match (rerun.failed_only, rerun.skip.as_slice()) {
            (true, [_, ..]) => Err(bad_input!("rerun takes failedOnly or skip, not both")),
            (true, []) => {
                // Whoever read the empty input of a tolerated failure must read the real one.
                let mut stale = vec![false; view.vertices.len()];
                let edges = &self.graph.edges;
                for edge in order_by(&mut edges.iter().map(|edge| edge.from.into())) {
                    let edge = edges[edge as usize];
                    let (from, to) = (edge.from as usize, edge.to as usize);
                    let tolerated = self.graph.vertices[from].max_failed_percent > 0.0
                        && view.vertices[from].progress.failed_task_count > 0;
                    stale[to] |= stale[from] || tolerated;
                }
                Ok((0..)
                    .zip(stale)
                    .filter(|(_, stale)| !stale)
                    .map(|(vertex, _)| vertex)
                    .collect_vec())
            }
            (false, names) => {
                let mut kept = Vec::new();
                for name in names {
                    kept.push(self.skippable(name, view)?);
                }
                Ok(kept)
            }
        }
    }

    fn skippable(&self, name: &str, view: &DagView) -> Result<u32> {
        let index = view.find_vertex(name)?;
        let vertex = &view.vertices[index as usize];
        let why = if vertex.state != VertexState::Succeeded {
            format!(
                "it ended {}, and only a vertex that succeeded has output to keep",
                vertex.state
            )
        } else if vertex.progress.failed_task_count > 0 {
            "some of its tasks failed".into()
        } else if !(0..vertex.parallelism).all(|task| self.has_output(index, task)) {
            "its output has been lost, or evicted under maxMemoryBytes".into()
        } else {
            return Ok(index);
        };
        Err(Error::IllegalState(format!("rerun cannot skip vertex \"{name}\": {why}")))
    }
}

impl Core {
    pub fn rerun(&mut self, number: u32, rerun: &Rerun) -> Result<()> {
        let job = self.job(number)?;
        let refuse = |why: &str| {
            Err(Error::IllegalState(format!("{} cannot be rerun: {why}", dag_id(number))))
        };
        let record = job.record.clone();
        let mut record = record.borrow_mut();
        let view = record.view(Time::MAX);
        if !view.state.is_completed() {
            return refuse(&format!("it is {}; wait for it to end, or kill it", view.state));
        }
        if view.run == crate::history::MAX_RERUNS {
            return refuse("it has had the limit of 1000 reruns; submit it again");
        }
        if job.is_rdd_job {
            return refuse(
                "it is the job of an RDD action; call the action again, and finished stages will be skipped",
            );
        }
        let kept = job.kept_by(rerun, view)?;
        let mut keeps = vec![false; job.vertices.len()];
        kept.iter().for_each(|&vertex| keeps[vertex as usize] = true);
        if job.emitted.is_missing_records(&keeps) {
            return refuse(
                "the emitted records that it would keep have been evicted under maxMemoryBytes; \
                 rerun all of it",
            );
        }
        let reserved = job.emitted.reserve_evicted(&keeps)?;
        if !job
            .vertices
            .iter()
            .filter_map(|plan| plan.source.as_ref())
            .all(|source| source.is_complete())
        {
            return refuse("its source has been evicted under maxMemoryBytes; submit it again");
        }
        for (plan, _) in job.vertices.iter().zip(&keeps).filter(|(_, is_kept)| !**is_kept) {
            plan.outputs.iter().for_each(|output| output.shelf.clear());
        }
        for (vertex, task) in job.emitted.pin(&keeps, reserved) {
            job.vertices[vertex as usize].sink.iter().for_each(|sink| sink(task, None));
        }
        job.counter_sums = Default::default();
        for &vertex in &kept {
            for (_, task) in view.vertices[vertex as usize].tried_tasks() {
                if let Some(report) =
                    task.accepted().and_then(|(_, attempt)| attempt.report.as_ref())
                {
                    job.counter_sums.add(vertex, &report.counters.user_counters());
                }
            }
        }
        drop(record);
        job.run.run += 1;
        job.carried_over = keeps;
        self.finished.retain(|&other| other != number);
        self.record(number, history::Event::Rerun(kept));
        self.enqueue(number);
        Ok(())
    }
}
