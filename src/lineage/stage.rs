//! One stage: the nodes that pipeline into its last one, and the shuffles that feed them.

use super::node::{Checkpoint, Dependency, Shuffle};
use super::{Call, Lineages, Node};
use crate::graph::Operator;
use dagling_kernel::sort::order_by;
use std::rc::Rc;

/// More operators than this are left out of a stage's description, the earliest first.
const MOST_OPERATORS: usize = 200;

#[derive(Default)]
pub(super) struct Walk {
    /// Those that have to be computed come first.
    pub nodes: Vec<Rc<Node>>,
    /// Each with whether a complete cache stands in for it.
    pub shuffles: Vec<(Rc<Shuffle>, bool)>,
    /// It stopped before the end, somewhere behind a cache.
    pub cut_short: bool,
}

impl Lineages {
    /// Walks the narrow ancestors of `last`. Behind nodes that `is_cached`, it goes on only while
    /// `spare_nodes` lasts, so that a long loop of cached steps is not walked again by each job.
    pub(super) fn walk(
        &self,
        last: &Rc<Node>,
        is_cached: &dyn Fn(&Node) -> bool,
        spare_nodes: &mut usize,
    ) -> Walk {
        let mark = self.last_walk.replace(self.last_walk.get() + 1) + 1;
        let mut walk = Walk::default();
        let (mut next, mut cached) = (0, Vec::new());
        let reach = |node: &Rc<Node>, covered: bool, walk: &mut Walk| {
            for dependency in node.dependencies().iter() {
                match dependency {
                    Dependency::Shuffle(shuffle) => walk.shuffles.push((shuffle.clone(), covered)),
                    Dependency::Narrow(parent) if parent.last_walk.replace(mark) != mark => {
                        walk.nodes.push(parent.clone())
                    }
                    Dependency::Narrow(_) => {}
                }
            }
        };
        walk.nodes.push(last.clone());
        while let Some(node) = walk.nodes.get(next).cloned() {
            next += 1;
            if is_cached(&node) { cached.push(node) } else { reach(&node, false, &mut walk) }
        }
        cached.iter().for_each(|node| reach(node, true, &mut walk));
        while let Some(node) = walk.nodes.get(next).cloned() {
            let Some(left) = spare_nodes.checked_sub(1) else {
                walk.cut_short = true;
                break;
            };
            (next, *spare_nodes) = (next + 1, left);
            reach(&node, true, &mut walk);
        }
        walk
    }
}

impl Walk {
    /// The calls that made its nodes, in the order they were made.
    pub fn operators(&self) -> Vec<Operator> {
        let order = order_by(&mut self.nodes.iter().map(|node| node.id.into()));
        let mut operators: Vec<Operator> = Vec::new();
        let mut previous: Option<&Rc<Call>> = None;
        for node in order.iter().rev().map(|&index| &self.nodes[index as usize]) {
            // A call's last node is the one that the user names and caches.
            if previous.replace(&node.call).is_some_and(|call| Rc::ptr_eq(call, &node.call)) {
                continue;
            }
            if operators.len() == MOST_OPERATORS {
                operators.push(Call { name: "…".into(), file: None, line: None }.operator());
                break;
            }
            operators.push(Operator {
                label: node.label.borrow().clone(),
                cached: node.cache().is_some(),
                ..node.call.operator()
            });
        }
        operators.reverse();
        operators
    }

    pub fn wanted_checkpoints(&self) -> impl Iterator<Item = &Rc<Node>> {
        self.nodes.iter().filter(|node| node.checkpoint.get() == Checkpoint::Requested)
    }
}
