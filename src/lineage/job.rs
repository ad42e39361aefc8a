//! Cuts the lineage above an action into stages, and submits them as an ordinary DAG.

use super::node::{Checkpoint, Dependency, Layout, Shuffle};
use super::program::{Step, StepKind, program};
use super::search::{Search, Stage};
use super::stage::Walk;
use super::union::UnionIndex;
use super::{Call, Lineages, Node, RddTask, take_next};
use crate::HashMap;
use crate::collect::CollectVec;
use crate::error::{Result, TaskResult, bad_input};
use crate::graph::{EdgeInfo, MAX_TASKS, MAX_VERTICES, Movement, StageInfo, VertexInfo};
use crate::session::{DagClient, Lineage, Plan};
use crate::shuffle::{Keep, Shelf};
use crate::task::{
    CommitFn, EdgeSource, InputPlan, OutputPlan, Routing, Started, TaskContext, VertexPlan,
};
use std::cell::RefCell;
use std::collections::HashSet;
use std::collections::hash_map::Entry;
use std::rc::{Rc, Weak};

/// What a job is for.
pub(crate) struct Action {
    pub call: Rc<Call>,
    pub node: Rc<Node>,
    /// One task for each.
    pub partitions: Vec<u32>,
    /// Runs a task of any of the job's stages.
    pub run: Rc<dyn Fn(RddTask) -> Started>,
    pub commit: Option<CommitFn>,
    /// The job stores the node's records for [`Job::cut_lineage`].
    pub writes_checkpoint: bool,
}

/// A job that has been submitted.
pub(crate) struct Job {
    pub client: DagClient,
    /// The nodes that want a checkpoint job once this one has succeeded.
    pub wanted_checkpoints: Vec<Rc<Node>>,
    checkpoint: Option<(Rc<Node>, Rc<Shelf>)>,
}

struct Stages {
    this: Weak<Stages>,
    lineages: Rc<Lineages>,
    action: Action,
    checkpoint: Option<Rc<Shelf>>,
    listed: RefCell<Listed>,
}

#[derive(Default)]
struct Listed {
    /// By vertex index.
    stages: Vec<Stage>,
    stage_names: Vec<Rc<str>>,
    /// Each as its producer, its consumer, and whether a cache has ever stood in for it.
    edges: Vec<(u32, u32, bool)>,
    /// The caches as they were when the job was planned, by node id.
    caches: HashMap<u32, Rc<Shelf>>,
    unions: UnionIndex,
    is_whole: bool,
}

impl Lineages {
    pub fn submit(self: &Rc<Self>, mut action: Action) -> Result<Job> {
        self.sites.iter().for_each(|sites| sites.prepare(&mut action));
        let store = self.session.store()?;
        let checkpoint =
            action.writes_checkpoint.then(|| store.shelf(Keep::Checkpoint, action.node.partitions));
        let stages = Rc::new_cyclic(|this| Stages {
            this: this.clone(),
            lineages: self.clone(),
            action,
            checkpoint,
            listed: RefCell::default(),
        });
        let plan = stages.list(false).ok_or_else(|| bad_input!("{} would run more than {MAX_VERTICES} stages or {MAX_TASKS} tasks; run an action or a checkpoint part of the way", stages.action.call))?;
        let mut wanted_checkpoints: Vec<Rc<Node>> = Vec::new();
        for node in stages
            .listed
            .borrow()
            .stages
            .iter()
            .rev()
            .flat_map(|stage| stage.walk.wanted_checkpoints())
        {
            if !stages.action.writes_checkpoint
                && !wanted_checkpoints.iter().any(|other| other.id == node.id)
            {
                wanted_checkpoints.push(node.clone());
            }
        }
        let checkpoint = stages.checkpoint.clone().map(|shelf| (stages.action.node.clone(), shelf));
        let client = self.session.submit_plan(Plan {
            name: stages.action.call.to_string(),
            lineage: Some(stages),
            ..plan
        })?;
        Ok(Job { client, wanted_checkpoints, checkpoint })
    }
}

impl Job {
    /// After a checkpoint job has succeeded: its records replace all the node's ancestors.
    pub fn cut_lineage(&self, lineages: &Lineages) {
        if let Some((node, shelf)) = self.checkpoint.as_ref().filter(|(node, shelf)| {
            shelf.is_complete() && node.checkpoint.get() != Checkpoint::Written
        }) {
            let stored = lineages.add(
                &node.call,
                "ReliableCheckpointRDD",
                Layout::Aligned,
                Vec::<Dependency>::new(),
                node.partitions,
                None,
            );
            #[cfg(not(target_arch = "wasm32"))]
            node.code.get().into_iter().for_each(|code| stored.attach(code.clone(), []));
            stored.set_cache(Some(shelf.clone()));
            node.replace_parents(stored);
        }
    }
}

impl Listed {
    fn cache_of(&self, node: &Node) -> Option<Rc<Shelf>> {
        self.caches
            .get(&node.id)
            .cloned()
            .or_else(|| node.cache().filter(|cache| cache.keep() == Keep::Checkpoint))
    }
}

impl Stages {
    fn last_node<'a>(&'a self, stage: &'a Stage) -> &'a Rc<Node> {
        stage.shuffle.as_ref().map_or(&self.action.node, |shuffle| &shuffle.parent)
    }

    fn tasks(&self, stage: &Stage) -> u32 {
        stage
            .shuffle
            .as_ref()
            .map_or(self.action.partitions.len() as u32, |shuffle| shuffle.parent.partitions)
    }

    /// Lists stages, and returns the part of the DAG that is new with a plan for every vertex.
    /// `None` if the DAG would be past the limits.
    fn list(&self, whole: bool) -> Option<Plan> {
        let listed = &mut *self.listed.borrow_mut();
        let cache_of = |node: &Node| if whole { listed.cache_of(node) } else { node.cache() };
        let is_cached = |node: &Node| cache_of(node).is_some_and(|cache| cache.is_complete());
        let (found, is_whole) = Search::run(&self.lineages, &self.action.node, &is_cached, whole);
        listed.is_whole = is_whole;
        let mut vertices: HashMap<u32, u32> =
            listed.stages.iter().map(Stage::number).zip(0..).collect();
        let new = || found.iter().filter(|stage| !vertices.contains_key(&stage.number()));
        let tasks: u64 =
            listed.stages.iter().chain(new()).map(|stage| u64::from(self.tasks(stage))).sum();
        if listed.stages.len() + new().count() > MAX_VERTICES || tasks > MAX_TASKS {
            return None;
        }

        let mut plan = Plan::default();
        listed.unions = UnionIndex::default();
        for stage in found {
            for (node, cache) in
                stage.walk.nodes.iter().filter_map(|node| Some((node, node.cache()?)))
            {
                if let Entry::Vacant(place) = listed.caches.entry(node.id) {
                    place.insert(cache.clone());
                    plan.shelves.push(cache);
                }
            }
            if let Some(&vertex) = vertices.get(&stage.number()) {
                listed.stages[vertex as usize] = stage;
                continue;
            }
            vertices.insert(stage.number(), listed.stages.len() as u32);
            let info = self.describe(&stage);
            listed.stage_names.push(info.name.as_str().into());
            plan.graph.vertices.push(info);
            plan.shelves.extend(stage.shuffle.as_ref().map(|shuffle| shuffle.shelf.clone()));
            listed.stages.push(stage);
        }
        let known: HashMap<(u32, u32), u64> =
            listed.edges.iter().map(|edge| ((edge.0, edge.1), 0)).collect();
        for (stage, to) in listed.stages.iter().zip(0..) {
            for from in stage
                .walk
                .shuffles
                .iter()
                .map(|(shuffle, _)| vertices[&shuffle.number])
                .filter(|&from| !known.contains_key(&(from, to)))
            {
                listed.edges.push((from, to, whole));
                plan.graph.edges.push(EdgeInfo {
                    from,
                    to,
                    movement: Movement::ScatterGather,
                    ordered: false,
                    combined: false,
                });
            }
        }
        plan.vertices = self.vertex_plans(listed);
        Some(plan)
    }

    fn describe(&self, stage: &Stage) -> Rc<VertexInfo> {
        let earlier = stage.shuffle.as_ref().and_then(|shuffle| shuffle.stage.borrow().clone());
        if let Some(earlier) = earlier.clone().filter(|_| {
            stage.walk.nodes.is_empty()
                || stage.shuffle.as_ref().is_some_and(|shuffle| shuffle.shelf.is_complete())
        }) {
            return earlier;
        }
        let mut operators = stage.walk.operators();
        let ends_because = match &stage.shuffle {
            Some(shuffle) => format!(
                "{} needs records from every partition, so they are shuffled here into {}.",
                shuffle.call,
                plural(shuffle.partitioner.partitions)
            ),
            None => {
                // An action such as `countByKey` makes nodes too, and is listed already.
                let action = self.action.call.operator();
                operators.pop_if(|last| last.name == action.name && last.line == action.line);
                operators.push(action);
                format!("{} is an action, so the job ends here.", self.action.call)
            }
        };
        let name = earlier.map_or_else(
            || format!("Stage {}", take_next(&self.lineages.next_stage)),
            |earlier| earlier.name.clone(),
        );
        let commits = stage.shuffle.is_none() && self.action.commit.is_some();
        let info = Rc::new(VertexInfo {
            commits,
            stage: Some(StageInfo { operators, ends_because }),
            ..VertexInfo::new(name, self.tasks(stage))
        });
        stage.shuffle.iter().for_each(|shuffle| drop(shuffle.stage.replace(Some(info.clone()))));
        info
    }

    fn vertex_plans(&self, listed: &Listed) -> Vec<Rc<VertexPlan>> {
        let plan = |(stage, vertex): (&Stage, u32)| {
            let this = self.this.clone();
            let output = |shuffle: &Rc<Shuffle>| OutputPlan {
                name: String::new(),
                edges: Vec::new(),
                shelf: shuffle.shelf.clone(),
                placement: shuffle.partitioner.placement.clone(),
                partitions: shuffle.partitioner.partitions,
                combiner: None,
            };
            VertexPlan {
                name: listed.stage_names[vertex as usize].clone(),
                processor: Some(Rc::new(move |context| {
                    this.upgrade().expect("a job outlives its attempts").start(vertex, context)
                })),
                commit: self.action.commit.clone().filter(|_| stage.shuffle.is_none()),
                outputs: stage.shuffle.iter().map(output).collect_vec(),
                on_demand: stage.shuffle.is_some(),
                ..VertexPlan::default()
            }
        };
        let mut plans: Vec<VertexPlan> = listed.stages.iter().zip(0..).map(plan).collect_vec();
        for (&(from, to, _), edge) in listed.edges.iter().zip(0..) {
            let output = &mut plans[from as usize].outputs[0];
            output.edges.push(edge);
            let sources = vec![EdgeSource {
                edge,
                shelf: output.shelf.clone(),
                producers: self.tasks(&listed.stages[from as usize]),
            }];
            plans[to as usize].inputs.push(InputPlan {
                name: String::new(),
                sources,
                routing: Routing::ScatterGather,
                ordered: false,
                key_order: Default::default(),
                combined: false,
            });
        }
        plans.into_iter().map(Rc::new).collect_vec()
    }

    fn partition(&self, stage: &Stage, task: u32) -> u32 {
        if stage.shuffle.is_some() { task } else { self.action.partitions[task as usize] }
    }

    fn steps(&self, listed: &Listed, vertex: u32, task: u32) -> TaskResult<Vec<Step>> {
        let stage = &listed.stages[vertex as usize];
        let cache_of = |node: &Node| listed.cache_of(node);
        program(self.last_node(stage), self.partition(stage, task), &cache_of, &listed.unions)
    }

    fn start(&self, vertex: u32, context: &TaskContext) -> Started {
        let listed = self.listed.borrow();
        let stage = &listed.stages[vertex as usize];
        let (partition, shuffle_reader) = (
            self.partition(stage, context.task_index()),
            stage.shuffle.as_ref().map(|shuffle| shuffle.reader),
        );
        let steps = self.steps(&listed, vertex, context.task_index());
        #[cfg(not(target_arch = "wasm32"))]
        let shuffle_code = stage.shuffle.as_ref().and_then(|shuffle| shuffle.code.get().cloned());
        drop(listed);
        let mut steps = match steps {
            Ok(steps) => steps,
            Err(error) => return Started::Done(Err(error)),
        };
        if let (Some(shelf), None) = (&self.checkpoint, shuffle_reader) {
            steps.push(Step {
                kind: StepKind::Save(shelf.clone()),
                node: self.action.node.clone(),
                partition,
            });
        }
        (self.action.run)(RddTask {
            context: context.clone(),
            steps,
            partition,
            #[cfg(target_arch = "wasm32")]
            shuffle_reader,
            #[cfg(not(target_arch = "wasm32"))]
            shuffle_code,
        })
    }
}

fn plural(partitions: u32) -> String {
    format!("{partitions} partition{}", if partitions == 1 { "" } else { "s" })
}

impl Lineage for Stages {
    fn extension(&self) -> Option<Plan> {
        let is_whole = self.listed.borrow().is_whole;
        if is_whole { None } else { self.list(true) }
    }

    fn covered_edges(&self) -> Vec<u32> {
        let mut covered = Vec::new();
        {
            let listed = self.listed.borrow();
            let is_cached =
                |node: &Node| listed.cache_of(node).is_some_and(|cache| cache.is_complete());
            // Each stage's uncovered shuffles, found when its first edge is met.
            let mut needed: (Option<u32>, Walk) = (None, Walk::default());
            for (&(from, to, _), edge) in
                listed.edges.iter().zip(0..).filter(|_| !listed.caches.is_empty())
            {
                if needed.0 != Some(to) {
                    needed = (
                        Some(to),
                        self.lineages.walk(
                            self.last_node(&listed.stages[to as usize]),
                            &is_cached,
                            &mut 0,
                        ),
                    );
                }
                let shuffle =
                    listed.stages[from as usize].shuffle.as_ref().map(|shuffle| shuffle.number);
                if !needed
                    .1
                    .shuffles
                    .iter()
                    .any(|(other, covered)| Some(other.number) == shuffle && !covered)
                {
                    covered.push(edge);
                }
            }
        }
        covered.iter().for_each(|&edge| self.listed.borrow_mut().edges[edge as usize].2 = true);
        covered
    }

    fn new_readers(&self) -> Vec<(u32, u32)> {
        let listed = self.listed.borrow();
        let mut readers = Vec::new();
        for (&(from, to, _), edge) in listed.edges.iter().zip(0..).filter(|(edge, _)| edge.2) {
            let reader =
                listed.stages[from as usize].shuffle.as_ref().map(|shuffle| shuffle.reader);
            let reads = |step: &Step| {
                Some(step.node.id) == reader && matches!(step.kind, StepKind::Compute { .. })
            };
            let tasks = 0..self.tasks(&listed.stages[to as usize]);
            readers.extend(
                tasks
                    .filter(|&task| {
                        self.steps(&listed, to, task).is_ok_and(|steps| steps.iter().any(reads))
                    })
                    .map(|task| (edge, task)),
            );
        }
        readers
    }

    fn why_skipped(&self, vertex: u32) -> String {
        let listed = self.listed.borrow();
        let is_written = listed.stages[vertex as usize]
            .shuffle
            .as_ref()
            .is_some_and(|shuffle| shuffle.shelf.is_complete());
        match (listed.edges.iter().any(|edge| edge.0 == vertex && edge.2), is_written) {
            (true, _) => "What is computed from its output is cached, so nothing reads it.",
            (false, true) => "An earlier job wrote its shuffle output, which is still there.",
            (false, false) => "No stage that has to run needs its output.",
        }
        .into()
    }

    fn forget_cached(&self, vertex: u32, task: u32) {
        let listed = self.listed.borrow();
        let stage = &listed.stages[vertex as usize];
        if listed.caches.is_empty() {
            return;
        }
        // Visits every node, cached or not, so that the caches above a cache are dropped too.
        let mut stack = vec![(self.last_node(stage).clone(), self.partition(stage, task))];
        let mut visited = HashSet::new();
        while let Some((node, partition)) = stack.pop() {
            if !visited.insert((node.id, partition)) {
                continue;
            }
            stack.extend(node.narrow_inputs(partition));
            if let Some(cache) =
                listed.caches.get(&node.id).filter(|cache| cache.keep() == Keep::Cache)
            {
                cache.lose(partition);
            }
        }
    }
}
