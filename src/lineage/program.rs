//! What one task computes, as steps for a stack machine. A front end runs them in a loop, so a
//! lineage of any depth needs no deep stack.

use super::Node;
use super::node::Checkpoint;
use super::union::UnionIndex;
use crate::error::{TaskError, TaskResult};
use crate::shuffle::Shelf;
use std::rc::Rc;

pub(crate) struct Step {
    pub kind: StepKind,
    pub node: Rc<Node>,
    pub partition: u32,
}

pub(crate) enum StepKind {
    /// Pops this many partitions of narrow parents, and pushes the node's. The front end fetches
    /// shuffled parents itself.
    Compute { inputs: u32 },
    /// Pushes a stored partition.
    Load(Rc<Shelf>),
    /// Stores all of the partition on top of the stack, and leaves it there.
    Save(Rc<Shelf>),
}

/// Uncached work is redone for each branch that reads it, so stacked diamonds double it.
const MAX_STEPS: usize = 1 << 22;

pub(super) fn program(
    last: &Rc<Node>,
    partition: u32,
    cache_of: &dyn Fn(&Node) -> Option<Rc<Shelf>>,
    unions: &UnionIndex,
) -> TaskResult<Vec<Step>> {
    enum Todo {
        Visit(Rc<Node>, u32),
        Emit(Step),
    }
    let mut steps = Vec::new();
    let mut saved = crate::HashMap::default();
    let mut stack = vec![Todo::Visit(last.clone(), partition)];
    while let Some(todo) = stack.pop() {
        let (node, partition) = match todo {
            Todo::Visit(node, partition) => (node, partition),
            Todo::Emit(step) => {
                steps.push(step);
                continue;
            }
        };
        if steps.len() + stack.len() >= MAX_STEPS {
            return Err(TaskError::fatal(format!(
                "a task of {} would take over {MAX_STEPS} steps; cache the RDDs that it reads more than once",
                last.call
            )));
        }
        let step = |kind| Step { kind, node: node.clone(), partition };
        if let Some(cache) = cache_of(&node) {
            if cache.has(partition) || saved.insert((node.id, partition), 0u64).is_some() {
                steps.push(step(StepKind::Load(cache)));
                continue;
            }
            stack.push(Todo::Emit(step(StepKind::Save(cache))));
        }
        let inputs =
            unions.get_inputs(&node, partition, &|node| cache_of(node).is_some(), MAX_STEPS);
        if node.checkpoint.get() != Checkpoint::Written {
            stack.push(Todo::Emit(step(StepKind::Compute { inputs: inputs.len() as u32 })));
        }
        stack.extend(
            inputs.into_iter().rev().map(|(parent, partition)| Todo::Visit(parent, partition)),
        );
    }
    Ok(steps)
}
