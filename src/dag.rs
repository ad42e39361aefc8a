//! The Rust front end: DAGs whose processors are closures.

use crate::error::{Error, Result, TaskError, TaskResult};
use crate::graph::{
    AutoParallelism, Builtin, Combine, CombineSpec, DagSpec, EdgeSpec, Function, GroupSpec,
    Movement, ProcessorSpec, Sla, SourceSpec, VertexSpec,
};
use crate::output::{Partitions, RecordsReference};
use crate::record::{Column, Datum, Decode, Encode, KeyOrder};
use crate::session::{DagClient, DagCode, DryRun, EdgeCode, Plan, Session, Source, VertexCode};
use crate::shuffle::{ExactSum, FoldWith};
use crate::task::{self, Started, TaskContext};
use std::rc::Rc;

/// Vertices and the edges between them. It is checked when it is submitted.
#[derive(Clone, Default)]
pub struct Dag {
    spec: DagSpec,
    vertices: Vec<(VertexCode, Option<Commit>)>,
    edges: Vec<EdgeCode>,
    problems: Vec<String>,
}

type Commit = Rc<dyn Fn(&Partitions) -> TaskResult>;

impl Dag {
    pub fn new(name: &str) -> Self {
        Self { spec: DagSpec { name: Some(name.into()), ..DagSpec::default() }, ..Self::default() }
    }

    pub fn vertex(mut self, vertex: Vertex) -> Self {
        let name = &vertex.spec.name;
        self.problems
            .extend(vertex.problem.map(|problem| format!("vertex \"{name}\": source: {problem}")));
        self.spec.vertices.push(vertex.spec);
        self.vertices.push((vertex.code, vertex.commit));
        self
    }

    pub fn edge(mut self, edge: Edge) -> Self {
        self.spec.edges.push(edge.spec);
        self.edges.push(edge.code);
        self
    }

    /// A union of vertices, which can be an edge's producer.
    pub fn group<'a>(mut self, name: &str, members: impl IntoIterator<Item = &'a str>) -> Self {
        self.spec.groups.push(GroupSpec {
            name: name.into(),
            members: members.into_iter().map(String::from).collect(),
        });
        self
    }

    /// The group of every vertex that names none. Only vertices of one group share containers.
    pub fn container_group(mut self, group: &str) -> Self {
        self.spec.container_group = Some(group.into());
        self
    }

    pub fn sla(mut self, sla: Sla) -> Self {
        self.spec.sla = Some(sla);
        self
    }

    /// Suspends the DAG just before this vertex starts its first task.
    pub fn breakpoint(mut self, vertex: &str) -> Self {
        self.spec.breakpoints.push(vertex.into());
        self
    }
}

/// A set of tasks that run one processor.
#[derive(Clone)]
pub struct Vertex {
    spec: VertexSpec,
    code: VertexCode,
    commit: Option<Commit>,
    problem: Option<Error>,
}

impl Vertex {
    /// Without a processor its tasks do nothing, and without a parallelism it takes that of a
    /// one-to-one producer.
    pub fn new(name: &str) -> Self {
        Self {
            spec: VertexSpec { name: name.into(), ..VertexSpec::default() },
            code: VertexCode::default(),
            commit: None,
            problem: None,
        }
    }

    pub fn parallelism(mut self, tasks: u32) -> Self {
        self.spec.parallelism = Some(tasks.into());
        self
    }

    /// Records that are sliced evenly over the tasks.
    pub fn source<T: Encode>(mut self, records: impl IntoIterator<Item = T>) -> Self {
        let mut column = Column::default();
        self.problem = records.into_iter().try_for_each(|record| column.push(record)).err();
        self.reading(Source::Records(column))
    }

    /// UTF-8 text, whose lines are sliced evenly over the tasks.
    pub fn text(self, text: impl Into<Vec<u8>>) -> Self {
        self.reading(Source::Text(text.into()))
    }

    fn reading(mut self, source: Source) -> Self {
        self.spec.source = Some(SourceSpec { has_records: source.has_records() });
        self.code.source = Some(source);
        self
    }

    /// An error or a panic fails the attempt.
    pub fn processor(self, processor: impl Fn(&TaskContext) -> TaskResult + 'static) -> Self {
        self.started_by(move |context| Started::Done(processor(context)))
    }

    pub fn async_processor<F: Future<Output = TaskResult> + 'static>(
        self,
        processor: impl Fn(TaskContext) -> F + 'static,
    ) -> Self {
        self.started_by(move |context| Started::Pending(Box::pin(processor(context.clone()))))
    }

    fn started_by(mut self, start: impl Fn(&TaskContext) -> Started + 'static) -> Self {
        self.spec.processor = Some(ProcessorSpec::Function);
        self.code.processor = Some(Rc::new(start));
        self
    }

    pub fn builtin(mut self, builtin: Builtin) -> Self {
        self.spec.processor = Some(ProcessorSpec::Builtin(builtin));
        self.code.processor = Some(task::builtin::<ExactSum>(builtin));
        self
    }

    /// Called once with the vertex's output, after every vertex has succeeded.
    pub fn commit(mut self, commit: impl Fn(&Partitions) -> TaskResult + 'static) -> Self {
        self.spec.commit = Some(Function);
        self.commit = Some(Rc::new(commit));
        self
    }

    pub fn container_group(mut self, group: &str) -> Self {
        self.spec.container_group = Some(group.into());
        self
    }

    /// The vertex succeeds although up to this share of its tasks fail.
    pub fn max_failed_percent(mut self, percent: f64) -> Self {
        self.spec.max_failed_percent = Some(percent);
        self
    }

    pub fn auto_parallelism(mut self, settings: AutoParallelism) -> Self {
        self.spec.auto_parallelism = Some(settings);
        self
    }
}

/// Carries pairs from a vertex or a group to a vertex.
#[derive(Clone)]
pub struct Edge {
    spec: EdgeSpec,
    code: EdgeCode,
}

impl Edge {
    fn new(from: &str, to: &str, movement: Movement) -> Self {
        let code = EdgeCode { key_order: KeyOrder::RustUtf8, ..EdgeCode::default() };
        Self { spec: EdgeSpec::new(from.into(), to.into(), movement), code }
    }

    pub fn one_to_one(from: &str, to: &str) -> Self {
        Self::new(from, to, Movement::OneToOne)
    }

    pub fn scatter_gather(from: &str, to: &str) -> Self {
        Self::new(from, to, Movement::ScatterGather)
    }

    pub fn broadcast(from: &str, to: &str) -> Self {
        Self::new(from, to, Movement::Broadcast)
    }

    /// Each producer writes `partitions` partitions, and `route` lists those a consumer task reads.
    pub fn custom(
        from: &str,
        to: &str,
        partitions: u32,
        route: impl Fn(u32) -> Vec<u32> + 'static,
    ) -> Self {
        let mut edge = Self::new(from, to, Movement::Custom);
        (edge.spec.partitions, edge.spec.route) = (Some(partitions), Some(Function));
        edge.code.route = Some(Rc::new(move |consumer| Ok(route(consumer))));
        edge
    }

    /// The consumer reads keys in order, each with all its values.
    pub fn ordered(mut self) -> Self {
        self.spec.ordered = true;
        self
    }

    pub fn combine(mut self, combine: Combine) -> Self {
        self.spec.combine = Some(CombineSpec::Builtin(combine));
        self.code.combiner = match combine {
            Combine::Sum => Some(Rc::new(|| Box::new(ExactSum::default()))),
            Combine::Min | Combine::Max => None,
        };
        self
    }

    pub fn combine_with<V: Encode + for<'a> Decode<'a> + 'static>(
        mut self,
        fold: impl Fn(V, V) -> V + 'static,
    ) -> Self {
        let fold: Rc<dyn Fn(V, V) -> V> = Rc::new(fold);
        self.spec.combine = Some(CombineSpec::Function);
        self.code.combiner =
            Some(Rc::new(move || Box::new(FoldWith { fold: fold.clone(), folded: Vec::new() })));
        self
    }

    /// Replaces Tez's hash. It is given a key and the number of partitions.
    pub fn partitioner<K: for<'a> Decode<'a>>(
        mut self,
        partitioner: impl Fn(&K, u32) -> u32 + 'static,
    ) -> Self {
        let place = move |key: Datum, partitions| match partitioner(&K::decode(key)?, partitions) {
            partition if partition < partitions => Ok(partition),
            partition => Err(TaskError::new(format!(
                "the partitioner gave {partition} for key {}, but there are {partitions} partitions",
                key.preview()
            ))),
        };
        self.spec.partitioner = Some(Function);
        self.code.partitioner = Some(Rc::new(move |keys, partitions| {
            keys.iter().map(|key| place(key, partitions)).collect()
        }));
        self
    }
}

impl Session {
    /// Every problem with a DAG; none if it can be submitted.
    pub fn validate(&self, dag: &Dag) -> Vec<String> {
        let mut problems = dag.problems.clone();
        problems.extend(crate::graph::validate(&dag.spec).err().unwrap_or_default());
        problems
    }

    pub fn dry_run(&self, dag: &Dag) -> Result<DryRun> {
        Ok(DryRun::new(&dag.spec, &self.check(&dag.spec, &dag.problems)?, &self.config()))
    }

    /// Queues a DAG. No processor runs until a client waits or the session is stepped.
    pub fn submit_dag(&self, dag: Dag) -> Result<DagClient> {
        let checked = self.check(&dag.spec, &dag.problems)?;
        let outputs = Rc::new(RecordsReference::new());
        let vertices =
            dag.spec.vertices.iter().zip(dag.vertices).map(|(spec, (mut code, commit))| {
                let (reference, name) = (outputs.clone(), spec.name.clone());
                code.sink = Some(Rc::new(move |task, records| {
                    reference.get_records().set_task_records(&name, task, records)
                }));
                if let Some(commit) = commit {
                    let (reference, name) = (outputs.clone(), spec.name.clone());
                    code.commit = Some(Rc::new(move |tasks| {
                        Started::Done(commit(&reference.get_records().get_partitions(&name, tasks)))
                    }));
                }
                code
            });
        let code = DagCode { vertices: vertices.collect(), edges: dag.edges };
        let plan = Plan::new(&dag.spec, checked, code, &self.store()?)?;
        self.submit_plan(Plan { outputs: Some(outputs), ..plan })
    }
}
