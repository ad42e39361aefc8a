//! What only the Rust API needs of the lineage. Its functions hang on the nodes, so that they are
//! freed by the same loop.

use super::node::{Checkpoint, Dependency};
use super::{Lineages, Node};
use crate::Session;
use crate::sim::Random;
use std::any::Any;
use std::cell::OnceCell;
use std::collections::HashSet;
use std::rc::Rc;

pub(super) type Slot = OnceCell<Rc<dyn Any>>;

impl Node {
    /// `writers` has one for each parent, and those of the shuffled ones are kept.
    pub fn attach(&self, code: Rc<dyn Any>, writers: impl IntoIterator<Item = Rc<dyn Any>>) {
        _ = self.code.set(code);
        for (dependency, writer) in self.dependencies().iter().zip(writers) {
            if let Dependency::Shuffle(shuffle) = dependency {
                _ = shuffle.code.set(writer);
            }
        }
    }

    /// This node and every node that it is derived from.
    pub fn list_ancestors(self: &Rc<Self>) -> Vec<Rc<Node>> {
        let (mut ancestors, mut stack) = (Vec::new(), vec![self.clone()]);
        let mut visited = HashSet::new();
        while let Some(node) = stack.pop() {
            if visited.insert(node.id) {
                stack.extend(node.dependencies().iter().map(|parent| parent.parent().clone()));
                ancestors.push(node);
            }
        }
        ancestors
    }

    pub fn is_cached(&self) -> bool {
        self.cache().is_some()
    }

    pub fn is_checkpointed(&self) -> bool {
        self.checkpoint.get() == Checkpoint::Written
    }
}

/// The next ids and seeds that a session hands out.
#[derive(Clone, Copy)]
pub(crate) struct Numbering {
    node: u32,
    stage: u32,
    seeds: Random,
}

impl Lineages {
    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn numbering(&self) -> Numbering {
        Numbering {
            node: self.next_node.get(),
            stage: self.next_stage.get(),
            seeds: self.seeds.get(),
        }
    }

    /// Goes on from an earlier graph of the same session, none of whose nodes is left.
    pub fn resume(&self, numbering: Numbering) {
        self.next_node.set(numbering.node);
        self.next_stage.set(numbering.stage);
        self.seeds.set(numbering.seeds);
    }
}
