use super::Partitioner;
use super::perturb::Marks;
use crate::collect::CollectVec;
use crate::graph::{Operator, VertexInfo};
use crate::shuffle::Shelf;
use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::fmt;
use std::rc::Rc;

/// One RDD.
pub(crate) struct Node {
    pub id: u32,
    pub call: Rc<Call>,
    /// Its class in Spark.
    pub class: Box<str>,
    pub partitions: u32,
    pub partitioner: Option<Partitioner>,
    pub label: RefCell<Option<String>>,
    pub checkpoint: Cell<Checkpoint>,
    /// Its functions, if the Rust API made it. JavaScript finds its own by the id.
    #[cfg(not(target_arch = "wasm32"))]
    pub code: super::native::Slot,
    pub(super) layout: Layout,
    pub(super) last_walk: Cell<u64>,
    /// Set only in a perturbed session.
    pub(super) marks: OnceCell<Marks>,
    dependencies: RefCell<Vec<Dependency>>,
    cache: RefCell<Option<Rc<Shelf>>>,
}

/// The call in a user's program that made a node, or ran a job. One call may make several nodes.
pub(crate) struct Call {
    pub name: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Checkpoint {
    None,
    /// It is written by a job of its own, after the next one that uses the node.
    Requested,
    /// Its one parent now holds its records.
    Written,
}

/// Which partitions of its narrow parents make up one of a node's.
pub(super) enum Layout {
    Aligned,
    /// The parents' partitions one after another; these are where each parent's start.
    EndToEnd(Vec<u32>),
    /// Runs of its one parent's.
    Merged,
    /// Every pair from its two parents, the second varying fastest.
    Product,
}

#[derive(Clone)]
pub(super) enum Dependency {
    Narrow(Rc<Node>),
    Shuffle(Rc<Shuffle>),
}

pub(super) struct Shuffle {
    /// A shuffle's number is above those of all the shuffles that lead to it.
    pub number: u32,
    /// The id of the node that reads it.
    pub reader: u32,
    pub call: Rc<Call>,
    pub parent: Rc<Node>,
    pub partitioner: Partitioner,
    /// The output, which outlives the job that wrote it.
    pub shelf: Rc<Shelf>,
    /// Its map stage as it was last planned. Jobs that skip the stage share this.
    pub stage: RefCell<Option<Rc<VertexInfo>>>,
    /// How its map tasks write, if the Rust API made it.
    #[cfg(not(target_arch = "wasm32"))]
    pub code: super::native::Slot,
}

impl Shuffle {
    pub fn new(
        number: u32,
        reader: u32,
        call: Rc<Call>,
        parent: Rc<Node>,
        partitioner: Partitioner,
        shelf: Rc<Shelf>,
    ) -> Self {
        Self {
            number,
            reader,
            call,
            parent,
            partitioner,
            shelf,
            stage: RefCell::new(None),
            #[cfg(not(target_arch = "wasm32"))]
            code: Default::default(),
        }
    }
}

impl Dependency {
    pub fn parent(&self) -> &Rc<Node> {
        match self {
            Dependency::Narrow(parent) => parent,
            Dependency::Shuffle(shuffle) => &shuffle.parent,
        }
    }
}

impl Node {
    pub(super) fn new(
        id: u32,
        call: Rc<Call>,
        class: &str,
        layout: Layout,
        dependencies: Vec<Dependency>,
        partitions: u32,
        partitioner: Option<Partitioner>,
    ) -> Self {
        Self {
            id,
            call,
            class: class.into(),
            partitions,
            partitioner,
            label: RefCell::new(None),
            checkpoint: Cell::new(Checkpoint::None),
            #[cfg(not(target_arch = "wasm32"))]
            code: Default::default(),
            layout,
            last_walk: Cell::new(0),
            marks: OnceCell::new(),
            dependencies: RefCell::new(dependencies),
            cache: RefCell::new(None),
        }
    }

    pub fn is_on(&self, partitioner: &Partitioner) -> bool {
        self.partitioner.as_ref() == Some(partitioner)
    }

    /// For each parent, whether it is read through a shuffle.
    pub fn shuffled_parents(&self) -> Vec<bool> {
        self.dependencies()
            .iter()
            .map(|dependency| matches!(dependency, Dependency::Shuffle(_)))
            .collect_vec()
    }

    pub fn request_checkpoint(&self) {
        if self.checkpoint.get() == Checkpoint::None {
            self.checkpoint.set(Checkpoint::Requested);
        }
    }

    pub(super) fn dependencies(&self) -> Ref<'_, Vec<Dependency>> {
        self.dependencies.borrow()
    }

    pub(super) fn cache(&self) -> Option<Rc<Shelf>> {
        self.cache.borrow().clone()
    }

    pub(super) fn set_cache(&self, cache: Option<Rc<Shelf>>) {
        self.cache.replace(cache);
    }

    /// Cuts the lineage: `stored` holds the node's records from now on.
    pub(super) fn replace_parents(&self, stored: Rc<Node>) {
        self.checkpoint.set(Checkpoint::Written);
        self.dependencies.replace(vec![Dependency::Narrow(stored)]);
    }

    /// The partitions of narrow parents that `partition` is computed from, in order.
    pub(super) fn narrow_inputs(&self, partition: u32) -> Vec<(Rc<Node>, u32)> {
        let dependencies = self.dependencies();
        let parent = |index: usize| dependencies[index].parent().clone();
        match &self.layout {
            _ if self.checkpoint.get() == Checkpoint::Written => vec![(parent(0), partition)],
            Layout::Aligned => {
                let narrow = dependencies
                    .iter()
                    .filter(|dependency| matches!(dependency, Dependency::Narrow(_)));
                narrow.map(|dependency| (dependency.parent().clone(), partition)).collect_vec()
            }
            Layout::EndToEnd(starts) => {
                let index = starts.partition_point(|&start| start <= partition) - 1;
                vec![(parent(index), partition - starts[index])]
            }
            Layout::Merged => {
                let rows =
                    super::actions::slice(parent(0).partitions.into(), self.partitions, partition);
                rows.map(|index| (parent(0), index as u32)).collect_vec()
            }
            Layout::Product => {
                let right = parent(1).partitions;
                vec![(parent(0), partition / right), (parent(1), partition % right)]
            }
        }
    }
}

/// Lineages are thousands deep, so a node frees its ancestors in a loop and not by recursion.
impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = self.dependencies.take();
        while let Some(dependency) = orphans.pop() {
            let parent = dependency.parent().clone();
            drop(dependency);
            if let Some(parent) = Rc::into_inner(parent) {
                orphans.append(&mut parent.dependencies.borrow_mut());
            }
        }
    }
}

impl Call {
    pub(super) fn operator(&self) -> Operator {
        Operator {
            name: self.name.clone(),
            file: self.file.clone(),
            line: self.line,
            label: None,
            cached: false,
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{} at {file}:{line}", self.name),
            _ => f.write_str(&self.name),
        }
    }
}
