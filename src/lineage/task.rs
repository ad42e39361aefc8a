use super::node::Dependency;
use super::program::{Step, StepKind};
use super::{KEY_ORDER, Node};
use crate::error::{Error, TaskError, TaskResult};
use crate::record::Column;
use crate::shuffle::{Groups, Piece, Segment, check_working_room, concat};
use crate::task::TaskContext;
use std::rc::Rc;

/// One attempt of a stage's task. A front end runs its `steps`, and then writes the partition
/// that they leave to output 0 of `context`, or gives it to the action.
pub(crate) struct RddTask {
    pub context: TaskContext,
    pub steps: Vec<Step>,
    /// The partition of the stage's last node.
    pub partition: u32,
    /// In a map stage, the id of the node that reads the shuffle.
    #[cfg(target_arch = "wasm32")]
    pub shuffle_reader: Option<u32>,
    /// In a map stage, what was attached to the shuffle.
    #[cfg(not(target_arch = "wasm32"))]
    pub shuffle_code: Option<Rc<dyn std::any::Any>>,
}

impl RddTask {
    pub(super) fn fetch(&self, step: usize, parent: usize) -> TaskResult<Vec<Piece>> {
        let Step { node, partition, .. } = &self.steps[step];
        let Dependency::Shuffle(shuffle) = node.dependencies()[parent].clone() else {
            unreachable!("only a shuffled parent is fetched")
        };
        let mut sources = self.context.plan().inputs.iter().flat_map(|input| &input.sources);
        let source = sources
            .find(|source| Rc::ptr_eq(&source.shelf, &shuffle.shelf))
            .filter(|source| source.shelf.is_complete());
        let source = source.ok_or_else(|| too_long_to_recover(node))?;
        let mut pieces = Vec::new();
        source.shelf.pieces(*partition, &mut pieces);
        check_working_room(&pieces)?;
        self.context.count_read(source, &pieces);
        Ok(pieces)
    }

    /// The pairs of a step's one shuffled parent: in the order of the map tasks, or sorted by key.
    pub fn read_shuffle(
        &self,
        step: usize,
        sort_descending: Option<bool>,
    ) -> TaskResult<(Column, Column)> {
        let pieces = self.fetch(step, 0)?;
        self.context.count_records("INPUT_RECORDS_PROCESSED", rows(&pieces));
        let (mut keys, mut values) = (
            concat(&pieces, |piece| &piece.segment.keys),
            concat(&pieces, |piece| &piece.segment.values),
        );
        if let Some(descending) = sort_descending {
            let sorted = KEY_ORDER.sort(&keys, descending);
            keys.gather(&sorted);
            values.gather(&sorted);
        }
        Ok((keys, values))
    }

    /// Groups a step's parents by key, one side for each. For every narrow parent the caller
    /// gives its keys, and gets row numbers back as values, so those values need not be encoded.
    pub fn read_groups(&self, step: usize, narrow_keys: Vec<Column>) -> TaskResult<Groups> {
        let mut narrow_keys = narrow_keys.into_iter();
        let mut sides = Vec::new();
        for (parent, shuffled) in self.steps[step].node.shuffled_parents().into_iter().enumerate() {
            sides.push(match shuffled {
                true => self.fetch(step, parent).inspect(|pieces| {
                    self.context.count_records("REDUCE_INPUT_RECORDS", rows(pieces))
                })?,
                false => {
                    let keys = narrow_keys.next().expect("keys are given for each narrow parent");
                    let mut values = Column::default();
                    (0..keys.len()).for_each(|row| values.push_number(row as f64));
                    vec![Piece {
                        rows: 0..keys.len(),
                        segment: Rc::new(self.segment(keys, values)?),
                    }]
                }
            });
        }
        if let Some(site) = self.steps[step].node.site() {
            sides.iter_mut().for_each(|side| site.reorder(side, false, self.context.store()));
        }
        let groups = Groups::new(&sides, None);
        self.context.count("REDUCE_INPUT_GROUPS", groups.keys.len());
        Ok(groups)
    }

    fn segment(&self, keys: Column, values: Column) -> Result<Segment, Error> {
        let mut lease = self.context.store().lease();
        lease.resize(keys.bytes() + values.bytes())?;
        Ok(Segment { partitions: vec![(0, 0..values.len() as u32)], keys, values, lease })
    }

    /// Runs a `Load` step. The segment has no keys unless it was saved with them.
    pub fn load(&self, step: usize) -> Rc<Segment> {
        let Step { kind: StepKind::Load(shelf), partition, .. } = &self.steps[step] else {
            unreachable!("the step is a load")
        };
        let stored =
            self.context.kept(shelf, *partition).or_else(|| shelf.get(*partition)?.segment);
        let segment = stored.expect("a load is planned only for a partition that is there");
        let records = segment.records(0..segment.values.len());
        self.context.count_records("INPUT_RECORDS_PROCESSED", records);
        self.context.sample_input(&segment, 0..segment.values.len());
        segment
    }

    /// Runs a `Save` step. `keys` is empty unless the records are pairs.
    pub fn save(&self, step: usize, keys: Column, values: Column) -> TaskResult {
        let Step { kind: StepKind::Save(shelf), partition, .. } = &self.steps[step] else {
            unreachable!("the step is a save")
        };
        self.context.keep(shelf.clone(), *partition, Rc::new(self.segment(keys, values)?));
        Ok(())
    }
}

fn rows(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.rows.len()).sum()
}

fn too_long_to_recover(node: &Node) -> TaskError {
    TaskError::fatal(format!(
        "the input of {} was lost, and its lineage has too many stages to run again; checkpoint it now and then",
        node.call
    ))
}
