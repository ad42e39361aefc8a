use super::{EdgeSource, Identity, InputPlan, Routing};
use crate::collect::CollectVec;
use crate::counters::{Counters, TASK_COUNTER};
use crate::error::{TaskError, TaskResult};
use crate::record::{Column, Datum, KeyOrder};
use crate::shuffle::{Groups, Piece, Runs, Segment, check_working_room};
use std::cell::Cell;
use std::ops::Range;

/// One input of one attempt, fetched.
pub(crate) struct Input {
    /// By member, unless the input is ordered, in which case they have been grouped.
    pub pieces: Vec<Piece>,
    pub groups: Option<Groups>,
    /// Records, or groups if it is ordered, that the processor has taken.
    taken: Cell<usize>,
    /// For an ordered union: how many members have each key.
    members_with_key: Vec<u32>,
}

impl Input {
    /// `watch` sees what came over each edge. `perturb` may change the order of each key's values.
    pub fn fetch(
        plan: &InputPlan,
        reader: &Identity,
        watch: &dyn Fn(&EdgeSource, &[Piece]),
        perturb: &dyn Fn(&mut Vec<Piece>),
    ) -> TaskResult<Self> {
        let partitions = match &plan.routing {
            Routing::OneToOne | Routing::Broadcast => vec![0],
            Routing::ScatterGather => {
                (reader.task * reader.span..(reader.task + 1) * reader.span).collect_vec()
            }
            Routing::Custom { route, partitions } => {
                let routed = route(reader.task)?;
                if let Some(wrong) = routed.iter().find(|&partition| partition >= partitions) {
                    let (name, task) = (&plan.name, reader.task);
                    return Err(TaskError::new(format!(
                        "route({task}) of the edge from \"{name}\" gave partition {wrong}, but the edge has {partitions}"
                    )));
                }
                routed
            }
        };
        let members: Vec<Vec<Piece>> = (plan.sources.iter())
            .map(|source| {
                let mut pieces = Vec::new();
                match plan.routing {
                    Routing::OneToOne => pieces
                        .extend(source.shelf.get(reader.task).and_then(|stored| stored.whole())),
                    _ => partitions
                        .iter()
                        .for_each(|&partition| source.shelf.pieces(partition, &mut pieces)),
                }
                watch(source, &pieces);
                pieces
            })
            .collect_vec();
        let mut input = Input {
            pieces: members.concat(),
            groups: None,
            taken: Cell::new(0),
            members_with_key: Vec::new(),
        };
        perturb(&mut input.pieces);
        if plan.ordered {
            check_working_room(&input.pieces)?;
            input.group(&members, plan.key_order);
        }
        Ok(input)
    }

    fn group(&mut self, members: &[Vec<Piece>], order: KeyOrder) {
        let (keys, ids) = Groups::number_keys(members, Some(order));
        if members.len() > 1 {
            self.members_with_key = vec![0; keys.len()];
            let mut last_member = vec![usize::MAX; keys.len()];
            for (member, id) in ids
                .iter()
                .enumerate()
                .flat_map(|(member, ids)| ids.iter().map(move |&id| (member, id as usize)))
            {
                self.members_with_key[id] +=
                    u32::from(std::mem::replace(&mut last_member[id], member) != member);
            }
        }
        let runs = Runs::new(&std::mem::take(&mut self.pieces), ids.concat(), keys.len());
        self.groups = Some(Groups { keys, sides: vec![runs] });
    }

    /// Notes that the processor has come this far. Reading an input twice does not count twice.
    #[inline]
    pub fn reach(&self, taken: usize) {
        self.taken.set(self.taken.get().max(taken));
    }

    /// Where each record of an unordered input is.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = (&Segment, usize)> {
        let rows = self
            .pieces
            .iter()
            .flat_map(|piece| piece.rows.clone().map(|row| (&*piece.segment, row)));
        rows.zip(1..).map(|(place, taken)| {
            self.reach(taken);
            place
        })
    }

    /// The keys of an ordered input, each with where its values are.
    pub fn runs(&self) -> impl Iterator<Item = (Datum<'_>, &Column, Range<usize>)> {
        self.groups.iter().flat_map(move |Groups { keys, sides }| {
            keys.iter().enumerate().map(move |(group, key)| {
                self.reach(group + 1);
                (key, &sides[0].values, sides[0].rows(group))
            })
        })
    }

    /// Adds Tez's input counters, and returns the records taken.
    pub fn count(&self, plan: &InputPlan, counters: &mut Counters) -> usize {
        let taken = self.taken.get();
        let Some(groups) = &self.groups else {
            counters.add(TASK_COUNTER, "INPUT_RECORDS_PROCESSED", taken as f64);
            return taken;
        };
        let records = taken.checked_sub(1).map_or(0, |last| groups.sides[0].rows(last).end);
        counters.add(TASK_COUNTER, "REDUCE_INPUT_RECORDS", records as f64);
        if plan.sources.iter().any(|source| source.producers > 0) {
            // Tez counts a key once for each member of a union that has it.
            let keys = self
                .members_with_key
                .get(..taken)
                .map_or(taken as u32, |members| members.iter().sum());
            counters.add(TASK_COUNTER, "REDUCE_INPUT_GROUPS", keys.into());
            counters.add(TASK_COUNTER, "COMBINE_INPUT_RECORDS", 0.0);
        }
        records
    }
}
