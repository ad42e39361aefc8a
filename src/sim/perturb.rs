//! What a cluster leaves to luck, decided by a seed: where input is cut, and in what order values
//! meet. A perturbation keeps the rows of a correct job in their places, so only a job that
//! depends on luck can tell that it is there.

use super::Random;
use crate::collect::CollectVec;
use crate::graph::MAX_TASKS;
use crate::names::named_enum;
use crate::shuffle::{Groups, Piece, Segment, Store, concat};
use dagling_kernel::sort::order_by;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// How a session departs from a plain run. A sweep sets it; the default changes nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Perturb {
    pub seed: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub partitioning: Option<Slicing>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<Reordering>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub faults: Option<Rerunning>,
    /// Where partitioning and order vary: `"reduceByKey#2"` is the second such call,
    /// `"input of reduce#1"` the records that a reducer folds, `"A"` a vertex's source and
    /// `"A -> B"` an edge.
    pub sites: Vec<String>,
    /// The sources among `sites` that may also get another number of partitions.
    pub resize: Vec<String>,
}

named_enum! {
    /// How a source is cut. Its records stay in order.
    Slicing {
        /// As few partitions as may be, or as much as may be in the first.
        Fewer = "fewer",
        /// Twice the partitions, or as much as may be in the last.
        More = "more",
        Random = "random",
        /// Sources are unchanged. Each task of a reducer folds its first record, or the first value
        /// of each key, into a separate partial result, as if it were in a partition of its own.
        Split = "split",
    }
}

named_enum! {
    /// The order of each key's values, and of the partial results that an action merges.
    Reordering {
        /// The first two change places, which only a reducer that is not commutative can tell.
        Swap = "swap",
        Reverse = "reverse",
        Random = "random",
    }
}

named_enum! {
    /// Why tasks run again. None of these spends a task's attempts.
    Rerunning {
        /// Each task's first attempt is lost just before it is accepted.
        Retry = "retry",
        /// Each task is accepted, and then its output is lost. Caches are lost between jobs.
        Recompute = "recompute",
        /// A shuffle is lost after one task has read it. As on a cluster, that task is not redone.
        Stale = "stale",
        /// Each task meets one of those, or none.
        Random = "random",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SiteKind {
    Source,
    /// The records that a reducer folds within one task.
    ReducerInput,
    /// Values or partial results are folded here.
    Reducer,
    /// Values are handed to user code here.
    Group,
}

/// Whether an operator is one of `names`, which have spaces between them. Rust's spelling of a
/// name is the same as Spark's.
pub(crate) fn is_among(operator: &str, names: &str) -> bool {
    let letters: Vec<u8> = operator.bytes().filter(|&byte| byte != b'_').collect_vec();
    names.as_bytes().split(|&byte| byte == b' ').any(|name| name.eq_ignore_ascii_case(&letters))
}

/// A place in a job where luck comes in.
pub(crate) struct Site {
    /// It holds no line number, so that a counterexample still replays after an edit.
    pub id: String,
    pub label: String,
    pub kind: SiteKind,
    /// The first call that observes what this site decides. A difference that varying the site
    /// causes may then be intended, so it is not a counterexample.
    pub held_by: OnceCell<String>,
    /// For a source: the first call that observes its partition count.
    pub count_held_by: OnceCell<String>,
    /// For a source: its front end can change its partition count.
    pub resizable: Cell<bool>,
    slicing: Option<Slicing>,
    resized: bool,
    order: Option<Reordering>,
    seed: u64,
}

/// A session's perturbation, and the sites that its jobs have met.
pub(crate) struct Perturber {
    pub options: Perturb,
    pub sites: RefCell<Vec<Rc<Site>>>,
}

impl Perturber {
    pub fn new(options: Perturb) -> Rc<Self> {
        Rc::new(Self { options, sites: RefCell::default() })
    }

    pub fn add_site(&self, id: String, label: String, kind: SiteKind) -> Rc<Site> {
        let options = &self.options;
        let varies = options.sites.contains(&id);
        let seed = id
            .bytes()
            .fold(options.seed.into(), |seed, byte| Random::new(&[seed, byte.into()]).bits());
        let site = Rc::new(Site {
            held_by: OnceCell::new(),
            count_held_by: OnceCell::new(),
            resizable: Cell::new(false),
            slicing: options.partitioning.filter(|_| varies),
            resized: options.resize.contains(&id),
            order: options.order.filter(|_| varies),
            seed,
            id,
            label,
            kind,
        });
        self.sites.borrow_mut().push(site.clone());
        site
    }

    fn named_site(&self, id: String, label: String, kind: SiteKind) -> Rc<Site> {
        let known = self.sites.borrow().iter().rfind(|site| site.id == id).cloned();
        known.unwrap_or_else(|| self.add_site(id, label, kind))
    }

    /// The DAGs of a session share a site if they share the names.
    pub fn vertex_source(&self, vertex: &str) -> Rc<Site> {
        self.named_site(vertex.into(), format!("the source of \"{vertex}\""), SiteKind::Source)
    }

    pub fn edge(&self, from: &str, to: &str, combined: bool) -> Rc<Site> {
        let kind = if combined { SiteKind::Reducer } else { SiteKind::Group };
        self.named_site(format!("{from} -> {to}"), format!("edge \"{from}\" -> \"{to}\""), kind)
    }
}

impl Site {
    fn random(&self, key: u32) -> Random {
        Random::new(&[self.seed, key.into()])
    }

    /// For a `ReducerInput` site: whether `Slicing::Split` applies to it.
    pub fn is_split(&self) -> bool {
        self.slicing == Some(Slicing::Split)
    }

    /// How many partitions a source gets in place of `usual`.
    pub fn partitions(&self, usual: u32) -> u32 {
        let count = match self.slicing.filter(|_| self.resized && usual > 0) {
            None | Some(Slicing::Split) => usual,
            Some(Slicing::Fewer) => 1,
            Some(Slicing::More) => 2 * usual,
            Some(Slicing::Random) => 1 + self.random(0).below(usual as usize + 4) as u32,
        };
        count.min(MAX_TASKS as u32)
    }

    /// The positions in slice `index`, unless the slices are even. Each has at least `least`.
    pub fn slice(&self, len: u64, slices: u32, index: u32, least: u64) -> Option<Range<u64>> {
        let slicing = self.slicing.filter(|&slicing| match slicing {
            Slicing::Fewer | Slicing::More => !self.resized,
            Slicing::Random => true,
            Slicing::Split => false,
        })?;
        let spare = len.checked_sub(least * u64::from(slices))?;
        let cut = |index: u32| {
            let share = match slicing {
                _ if index == 0 => 0.0,
                _ if index == slices => 1.0,
                Slicing::Fewer => 1.0,
                Slicing::More => 0.0,
                _ => (f64::from(index) - self.random(index).fraction()) / f64::from(slices - 1),
            };
            least * u64::from(index) + spare.min(((spare as f64 + 1.0) * share) as u64)
        };
        Some(cut(index)..cut(index + 1))
    }

    /// Puts each key's values in another order, and leaves every key where it is. With
    /// `whole_pieces`, the values from one producer keep their order.
    pub fn reorder(&self, pieces: &mut Vec<Piece>, whole_pieces: bool, store: &Rc<Store>) {
        if self.order.is_none() {
            return;
        }
        let sides = [std::mem::take(pieces)];
        let (keys, old) = (Groups::number_keys(&sides, None).1.concat(), &sides[0]);
        let mut units = Vec::new();
        for (piece, number) in old.iter().zip(0..) {
            let next = |row| if whole_pieces { number } else { row as u32 };
            units.extend((units.len()..units.len() + piece.rows.len()).map(next));
        }
        let mut values = concat(old, |piece| &piece.segment.values);
        values.gather(&self.arrivals(&keys, &units));
        let segment = Segment {
            keys: concat(old, |piece| &piece.segment.keys),
            values,
            partitions: Vec::new(),
            // A perturbation must not be what runs a job out of memory.
            lease: store.lease(),
        };
        pieces.push(Piece { rows: 0..keys.len(), segment: Rc::new(segment) });
    }

    /// For each row, the row with the same key whose value arrives in its place. Neighbouring rows
    /// of a key stay together if they have the same unit.
    pub fn arrivals(&self, keys: &[u32], units: &[u32]) -> Vec<u32> {
        let places = order_by(&mut keys.iter().map(|&key| key.into()));
        let (mut turn, mut previous) = (0, None);
        let moved = order_by(&mut places.iter().map(|&row| {
            let (key, unit) = (keys[row as usize], units[row as usize]);
            turn = match previous.replace((key, unit)) {
                Some((same, before)) if same == key => turn + u32::from(before != unit),
                _ => 0,
            };
            let rank = match self.order {
                Some(Reordering::Swap) if turn < 2 => 1 - turn,
                Some(Reordering::Swap) | None => turn,
                Some(Reordering::Reverse) => !turn,
                Some(Reordering::Random) => self.random(unit).bits() as u32,
            };
            u64::from(key) << 32 | u64::from(rank)
        }));
        let mut rows = vec![0; keys.len()];
        places
            .iter()
            .zip(moved)
            .for_each(|(&place, from)| rows[place as usize] = places[from as usize]);
        rows
    }
}
