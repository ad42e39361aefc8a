//! Turns a job into a DAG with closures.

use crate::job::{self, Digest, EdgeSpec, Fold, Job, Manner};
use dagling::{Dag, Edge, Movement, Sla, TaskContext, TaskError, TaskResult, Vertex};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The code of one submitted DAG, and what that code remembers between attempts.
pub struct Code {
    pub job: Rc<Job>,
    /// Without them, no task or commit fails and there are no breakpoints.
    troubles: bool,
    draws: Cell<u32>,
    pub effects: RefCell<Vec<Effects>>,
}

#[derive(Clone, Default)]
pub struct Effects {
    flawed_attempts: u32,
    pub commit_calls: u32,
    pub committed: Option<Vec<Vec<u32>>>,
}

pub const SOURCE_INPUT: usize = 99;

impl Code {
    pub fn new(job: Rc<Job>, troubles: bool) -> Rc<Self> {
        let effects = RefCell::new(vec![Effects::default(); job.vertices.len()]);
        Rc::new(Self { job, troubles, draws: Cell::new(0), effects })
    }

    pub fn dag(self: &Rc<Self>) -> Dag {
        let mut dag = Dag::new("job").container_group(self.job.container_group);
        if let Some(ms) = self.job.sla_ms {
            let half = Some((ms / 2).into());
            dag = dag.sla(Sla {
                should_start_ms: half,
                should_end_ms: ms.into(),
                max_duration_ms: half,
            });
        }
        for (index, spec) in self.job.vertices.iter().enumerate() {
            dag = dag.vertex(self.vertex(index));
            if spec.breakpoint && self.troubles {
                dag = dag.breakpoint(spec.name);
            }
            for input in &spec.inputs {
                if input.producers.len() > 1 {
                    dag = dag
                        .group(&input.from, input.producers.iter().map(|&from| job::NAMES[from]));
                }
                dag = dag.edge(edge(input, spec.name));
            }
        }
        dag
    }

    fn vertex(self: &Rc<Self>, index: usize) -> Vertex {
        let spec = &self.job.vertices[index];
        let mut vertex = Vertex::new(spec.name)
            .parallelism(spec.tasks)
            .max_failed_percent(spec.max_failed_percent);
        if let Some(records) = &spec.source {
            vertex = vertex.source(records);
        }
        if let Some(settings) = spec.auto_parallelism {
            vertex = vertex.auto_parallelism(settings);
        }
        if let Some(group) = spec.container_group {
            vertex = vertex.container_group(group);
        }
        if let Some(failures) = spec.failing_commits {
            let code = self.clone();
            vertex = vertex.commit(move |partitions| {
                let effects = &mut code.effects.borrow_mut()[index];
                effects.commit_calls += 1;
                if code.troubles && effects.commit_calls <= failures {
                    return Err(TaskError::new("flawed"));
                }
                effects.committed = Some(partitions.decode()?);
                Ok(())
            });
        }
        let (code, work_ms, manner) = (self.clone(), spec.work_ms, spec.manner);
        let span = move |ctx: &TaskContext| work_ms * (ctx.task_index() + 1);
        match manner {
            Manner::Sync => vertex.processor(move |ctx| {
                ctx.spend(span(ctx));
                code.process(index, ctx)
            }),
            Manner::SleepsFirst | Manner::SleepsLast => vertex.async_processor(move |ctx| {
                let code = code.clone();
                async move {
                    let early =
                        matches!(manner, Manner::SleepsLast).then(|| code.process(index, &ctx));
                    ctx.sleep(span(&ctx)).await;
                    early.unwrap_or_else(|| code.process(index, &ctx))
                }
            }),
        }
    }

    fn process(&self, index: usize, ctx: &TaskContext) -> TaskResult {
        let spec = &self.job.vertices[index];
        let mut draw = 0;
        if spec.fickle {
            // Few values, so that an attempt sometimes repeats the one before.
            draw = self.draws.replace(self.draws.get() + 1) % 5;
            ctx.increment("sim", "draw", draw)?;
        }
        let mut digest = Digest::new(index, ctx.task_index(), draw);
        for record in ctx.source() {
            digest.add(SOURCE_INPUT, record?, 0);
        }
        for (input, edge) in spec.inputs.iter().enumerate() {
            if edge.ordered {
                for group in ctx.grouped_input(&edge.from)? {
                    let (key, values) = group?;
                    values.into_iter().for_each(|value| digest.add(input, key, value));
                }
            } else {
                for pair in ctx.input(&edge.from)? {
                    let (key, value) = pair?;
                    digest.add(input, key, value);
                }
            }
        }
        for consumer in self.job.consumers(index) {
            let out = ctx.output(consumer)?;
            digest.pairs().try_for_each(|(key, value)| out.write(key, value))?;
        }
        digest.emitted().map(|record| ctx.emit(record)).transpose()?;

        let flawed_attempts = &mut self.effects.borrow_mut()[index].flawed_attempts;
        match spec.flaw.filter(|flaw| self.troubles && flaw.task == ctx.task_index()) {
            Some(flaw) if *flawed_attempts < flaw.times => {
                *flawed_attempts += 1;
                Err(TaskError { message: "flawed".into(), fatal: flaw.fatal })
            }
            _ => Ok(()),
        }
    }
}

fn edge(spec: &EdgeSpec, to: &str) -> Edge {
    let mut edge = match spec.movement {
        Movement::OneToOne => Edge::one_to_one(&spec.from, to),
        Movement::ScatterGather => Edge::scatter_gather(&spec.from, to),
        Movement::Broadcast => Edge::broadcast(&spec.from, to),
        Movement::Custom => Edge::custom(&spec.from, to, job::CUSTOM_PARTITIONS, job::route),
    };
    if spec.ordered {
        edge = edge.ordered();
    }
    if spec.own_partitioner {
        edge = edge.partitioner(|&key, partitions| job::own_partition(key, partitions));
    }
    match spec.fold {
        None => edge,
        Some(Fold::Builtin(combine)) => edge.combine(combine),
        Some(Fold::Xor) => edge.combine_with(|a: u32, b: u32| a ^ b),
    }
}
