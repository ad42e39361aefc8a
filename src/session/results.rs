//! What an accepted attempt leaves in the store and with the client, and how that is taken back.

use super::core::Core;
use crate::history::AttemptRef;
use crate::master::{DagEvent, Event, RunId, Success};
use crate::shuffle::{Keep, Stored};
use crate::task::Routing;
use std::rc::Rc;

impl Core {
    /// Makes a successful attempt's output visible.
    pub fn publish(&mut self, serial: u64) -> Success {
        let attempt = self.attempt(serial).expect("only a listed attempt is reported");
        let (launch, finished) = (
            attempt.launch,
            attempt.finished.as_mut().expect("an attempt finishes before its report"),
        );
        let (outputs, emitted, kept) = (
            std::mem::take(&mut finished.outputs),
            finished.emitted.take(),
            std::mem::take(&mut finished.kept),
        );
        let counters = finished.report.counters.user_counters();
        let AttemptRef(vertex, task, _) = launch.id.attempt;
        let job = self.running_job(launch.id.run.dag);
        let plan = &job.vertices[vertex as usize];

        let mut success = Success::default();
        let mut segments = outputs.into_iter();
        for output in &plan.outputs {
            let segment = segments.next().flatten().map(Rc::new);
            if output.shelf.has(task) {
                // Another job has made the same lost output again, and may be reading it.
                continue;
            }
            // Without a fingerprint, an earlier run's consumers may have read something else.
            success.output_changed |= job.is_carried_over(vertex) && !output.shelf.has_lost(task);
            success.output_changed |=
                output.shelf.put(task, Stored { container: launch.container, segment });
        }
        for (shelf, partition, segment) in kept {
            let container =
                if shelf.keep() == Keep::Checkpoint { Stored::DURABLE } else { launch.container };
            if !shelf.has(partition) {
                shelf.put(partition, Stored { container, segment: Some(segment) });
            }
        }
        if let (Some(segment), Some(sink)) = (emitted, &plan.sink) {
            sink(task, Some(segment.values));
            job.emitted.add_task(vertex, task, segment.lease);
        }
        job.counter_sums.add(vertex, &counters);
        success.vertex_over_counter_limit = job.counter_sums.vertex_is_over_limit(vertex);
        success.dag_over_counter_limit = job.counter_sums.dag_is_over_limit();
        success
    }

    /// Takes back all that a task produced, as it is going to run again.
    pub fn void(&mut self, dag: u32, vertex: u32, task: u32) {
        let job = self.running_job(dag);
        let plan = &job.vertices[vertex as usize];
        plan.outputs.iter().for_each(|output| _ = output.shelf.lose(task));
        if let (true, Some(sink)) = (job.emitted.remove_task(vertex, task), &plan.sink) {
            sink(task, None);
        }
    }

    pub fn measure_input(&mut self, run: RunId, vertex: u32) {
        let inputs = &self.running_job(run.dag).vertices[vertex as usize].inputs;
        let scattered =
            inputs.iter().filter(|input| matches!(input.routing, Routing::ScatterGather));
        let bytes =
            scattered.flat_map(|input| &input.sources).map(|source| source.shelf.bytes()).sum();
        self.send(Event::Dag(run, DagEvent::InputMeasured { vertex, bytes }));
    }
}
