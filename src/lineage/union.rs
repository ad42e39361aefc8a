//! Flattens nested unions, so that `union` in a loop does not make every task as deep as the loop.

use super::Node;
use super::node::{Checkpoint, Layout};
use crate::HashMap;
use std::cell::RefCell;
use std::rc::Rc;

pub(super) const PARTITIONER_AWARE_UNION: &str = "PartitionerAwareUnionRDD";

/// The inputs of a tree of unions, each with the index of its first partition in the root.
type UnionInputs = Vec<(u32, Rc<Node>)>;

/// The flattened unions of one job, by the id of the root. It is valid for one set of caches.
#[derive(Default)]
pub(super) struct UnionIndex(RefCell<HashMap<u32, UnionInputs>>);

impl UnionIndex {
    /// As [`Node::narrow_inputs`], but skips the nested unions that are not stored. It may stop
    /// early once it has more than `max_count` inputs.
    pub fn get_inputs(
        &self,
        node: &Rc<Node>,
        partition: u32,
        is_cached: &dyn Fn(&Node) -> bool,
        max_count: usize,
    ) -> Vec<(Rc<Node>, u32)> {
        match get_union_kind(node) {
            None => node.narrow_inputs(partition),
            Some(UnionKind::PartitionerAware) => {
                flatten(node, is_cached).take(max_count + 1).map(|node| (node, partition)).collect()
            }
            Some(UnionKind::EndToEnd) => {
                let mut unions = self.0.borrow_mut();
                let inputs = unions.entry(node.id).or_insert_with(|| {
                    let with_start = |end: &mut u32, input: Rc<Node>| {
                        Some((std::mem::replace(end, *end + input.partitions), input))
                    };
                    flatten(node, is_cached).scan(0, with_start).collect()
                });
                let index = inputs.partition_point(|(start, _)| *start <= partition) - 1;
                let (start, input) = &inputs[index];
                vec![(input.clone(), partition - start)]
            }
        }
    }
}

#[derive(PartialEq)]
enum UnionKind {
    /// Each partition is one partition of one parent.
    EndToEnd,
    /// Each partition concatenates the same partition of every parent.
    PartitionerAware,
}

fn get_union_kind(node: &Node) -> Option<UnionKind> {
    match node.layout {
        _ if node.checkpoint.get() == Checkpoint::Written => None,
        Layout::EndToEnd(_) => Some(UnionKind::EndToEnd),
        _ => (&*node.class == PARTITIONER_AWARE_UNION).then_some(UnionKind::PartitionerAware),
    }
}

/// The parents of `root` in order, with each uncached union of its kind replaced by its parents.
fn flatten(root: &Rc<Node>, is_cached: &dyn Fn(&Node) -> bool) -> impl Iterator<Item = Rc<Node>> {
    let (kind, mut stack) = (get_union_kind(root), vec![root.clone()]);
    std::iter::from_fn(move || {
        loop {
            let node = stack.pop()?;
            if node.id != root.id && (get_union_kind(&node) != kind || is_cached(&node)) {
                return Some(node);
            }
            stack.extend(node.dependencies().iter().rev().map(|parent| parent.parent().clone()));
        }
    })
}
