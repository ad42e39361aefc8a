//! Where accepted output waits for its readers, and the budget that all of it counts against.

use super::evictable::EvictionQueue;
use super::{Piece, Segment};
use crate::HashMap;
use crate::error::{Error, Result};
use crate::sort::order_by;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

/// The memory budget, and the shelves that it may empty to stay within it.
pub struct Store {
    limit: usize,
    used: Cell<usize>,
    /// Shelves that no running DAG uses, oldest first, shuffles apart from caches.
    idle: [RefCell<VecDeque<IdleShelf>>; 2],
    idle_shuffle_bytes: Cell<usize>,
    every_shelf: RefCell<Vec<Weak<Shelf>>>,
    pub(super) evictable: EvictionQueue,
    on_exhausted: OnceCell<Box<dyn Fn()>>,
}

/// A shelf, and its count of uses when it went idle. The entry is stale if it was used since.
type IdleShelf = (Weak<Shelf>, u32);

/// Why output is kept after its DAG has ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    /// A later job or a rerun may read it. Such data gets a share of the budget and no more.
    Shuffle,
    /// The user asked for it, so it goes only when running work needs the room.
    Cache,
    /// Its lineage has been cut, so it can be neither evicted nor lost.
    Checkpoint,
}

const IDLE_SHUFFLE_SHARE: usize = 8;

impl Store {
    pub fn new(limit: usize) -> Rc<Self> {
        Rc::new(Self {
            limit,
            used: Cell::new(0),
            idle: Default::default(),
            idle_shuffle_bytes: Cell::new(0),
            every_shelf: RefCell::default(),
            evictable: EvictionQueue::default(),
            on_exhausted: OnceCell::new(),
        })
    }

    pub fn used(&self) -> usize {
        self.used.get()
    }

    pub fn limit(&self) -> usize {
        self.limit
    }

    /// `callback` may release reservations. It is called when one is about to fail.
    pub fn set_on_exhausted(&self, callback: Box<dyn Fn()>) {
        _ = self.on_exhausted.set(callback);
    }

    /// Frees some idle data, preferring what can be computed again. False if there is none.
    fn reclaim_memory(&self) -> bool {
        if self.evict(Keep::Shuffle) || self.evict(Keep::Cache) || self.evictable.evict_oldest() {
            return true;
        }
        let used_before = self.used();
        self.on_exhausted.get().into_iter().for_each(|callback| callback());
        self.used() < used_before
    }

    pub fn lease(self: &Rc<Self>) -> Lease {
        Lease { store: self.clone(), bytes: 0 }
    }

    /// A shelf for the output of this many tasks.
    pub fn shelf(self: &Rc<Self>, keep: Keep, size: u32) -> Rc<Shelf> {
        let shelf = Rc::new(Shelf {
            store: self.clone(),
            keep,
            size,
            filled: Cell::new(0),
            lost: RefCell::default(),
            slots: RefCell::default(),
            index: RefCell::default(),
            bytes: Cell::new(0),
            users: Cell::new(0),
            uses: Cell::new(0),
            last_dag: Cell::new(0),
        });
        let mut shelves = self.every_shelf.borrow_mut();
        if shelves.len() == shelves.capacity() {
            shelves.retain(|shelf| shelf.strong_count() > 0);
            let room = shelves.len();
            shelves.reserve(room);
        }
        shelves.push(Rc::downgrade(&shelf));
        shelf
    }

    pub fn shelves(&self) -> Vec<Rc<Shelf>> {
        self.every_shelf.borrow().iter().filter_map(Weak::upgrade).collect()
    }

    /// Empties the idle shelf of this kind that was used longest ago. False if there is none.
    fn evict(&self, keep: Keep) -> bool {
        let Some(entry) = self.idle[keep as usize].borrow_mut().pop_front() else { return false };
        if let Some(shelf) = still_idle(&entry) {
            shelf.evict();
        }
        true
    }
}

fn still_idle((shelf, uses): &IdleShelf) -> Option<Rc<Shelf>> {
    shelf.upgrade().filter(|shelf| shelf.uses.get() == *uses)
}

/// A claim on the budget, given back when dropped.
pub struct Lease {
    store: Rc<Store>,
    bytes: usize,
}

impl Lease {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        let store = &self.store;
        while (store.used() - self.bytes).saturating_add(bytes) > store.limit {
            if bytes > store.limit || !store.reclaim_memory() {
                return Err(Error::OutOfMemory { limit: store.limit });
            }
        }
        store.used.set(store.used() - self.bytes + bytes);
        self.bytes = bytes;
        Ok(())
    }

    /// Takes over the bytes of `other`, which must belong to the same store.
    pub fn merge(&mut self, mut other: Lease) {
        self.bytes += std::mem::take(&mut other.bytes);
    }

    /// Moves `bytes`, which must not exceed `self.bytes()`, to a new lease.
    pub fn split_off(&mut self, bytes: usize) -> Lease {
        self.bytes -= bytes;
        Lease { store: self.store.clone(), bytes }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.store.used.set(self.store.used() - self.bytes);
    }
}

/// One task's accepted output.
#[derive(Clone)]
pub struct Stored {
    /// The container that wrote it, and whose loss takes it away.
    pub container: u32,
    /// `None` if the task wrote no records.
    pub segment: Option<Rc<Segment>>,
}

impl Stored {
    /// The `container` of data that no container's loss can take: sources and checkpoints.
    pub const DURABLE: u32 = u32::MAX;

    pub fn bytes(&self) -> usize {
        self.segment.as_ref().map_or(0, |segment| segment.lease.bytes())
    }

    fn fingerprint(&self) -> u64 {
        self.segment.as_ref().map_or(0, |segment| segment.fingerprint())
    }

    /// The whole of an output that has one partition.
    pub fn whole(&self) -> Option<Piece> {
        self.segment.clone().map(|segment| Piece { rows: 0..segment.values.len(), segment })
    }
}

/// The output of every task of one producer: an edge's, a shuffle's or a cached RDD's.
pub struct Shelf {
    store: Rc<Store>,
    keep: Keep,
    size: u32,
    filled: Cell<u32>,
    /// Fingerprints of output that was lost or evicted, to compare with what replaces it.
    lost: RefCell<HashMap<u32, u64>>,
    slots: RefCell<Vec<Option<Stored>>>,
    /// Each piece as its partition, its task and its place in that task's segment, sorted.
    /// Built for the first reader, so that no reader has to visit every producer.
    index: RefCell<OnceCell<Vec<[u32; 3]>>>,
    bytes: Cell<usize>,
    /// Running DAGs that use it. It is never evicted under them.
    users: Cell<u32>,
    uses: Cell<u32>,
    last_dag: Cell<u32>,
}

impl Shelf {
    pub fn get(&self, task: u32) -> Option<Stored> {
        self.slots.borrow().get(task as usize).cloned().flatten()
    }

    pub fn has(&self, task: u32) -> bool {
        matches!(self.slots.borrow().get(task as usize), Some(Some(_)))
    }

    /// Whether `put` has lost output of this task to compare with.
    pub fn has_lost(&self, task: u32) -> bool {
        self.lost.borrow().contains_key(&task)
    }

    pub fn keep(&self) -> Keep {
        self.keep
    }

    pub fn is_shared(&self) -> bool {
        self.users.get() > 1
    }

    pub fn is_complete(&self) -> bool {
        self.filled.get() == self.size
    }

    pub fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// Stores a task's output. True if it replaces lost output and is not the same.
    pub fn put(&self, task: u32, output: Stored) -> bool {
        let changed =
            self.lost.borrow_mut().remove(&task).is_some_and(|lost| lost != output.fingerprint());
        self.set(task, Some(output));
        changed
    }

    /// False if there was nothing to lose.
    pub fn lose(&self, task: u32) -> bool {
        let Some(output) = self.set(task, None) else { return false };
        self.lost.borrow_mut().insert(task, output.fingerprint());
        true
    }

    /// Loses all that a container wrote, and returns the tasks it belonged to.
    pub fn lose_container(&self, container: u32) -> Vec<u32> {
        let wrote = |slot: &Option<Stored>| {
            slot.as_ref().is_some_and(|stored| stored.container == container)
        };
        let tasks: Vec<u32> = (0..)
            .zip(self.slots.borrow().iter())
            .filter(|(_, slot)| wrote(slot))
            .map(|(task, _)| task)
            .collect();
        tasks.iter().for_each(|&task| _ = self.lose(task));
        tasks
    }

    fn set(&self, task: u32, output: Option<Stored>) -> Option<Stored> {
        let mut slots = self.slots.borrow_mut();
        if slots.len() <= task as usize {
            slots.resize(task as usize + 1, None);
        }
        let added = output.as_ref().map_or(0, Stored::bytes);
        let filled = self.filled.get() + u32::from(output.is_some());
        let old = std::mem::replace(&mut slots[task as usize], output);
        self.filled.set(filled - u32::from(old.is_some()));
        self.account(|| {
            self.bytes.set(self.bytes() + added - old.as_ref().map_or(0, Stored::bytes))
        });
        self.index.take();
        old
    }

    /// As `clear`, but keeps the fingerprints of shuffle output, as data that was derived from it
    /// may outlive it.
    pub fn evict(&self) {
        let mut fingerprints = self.lost.take();
        if self.keep == Keep::Shuffle {
            for (task, slot) in (0..).zip(self.slots.borrow().iter()) {
                let output = slot.as_ref().filter(|output| output.container != Stored::DURABLE);
                fingerprints.extend(output.map(|output| (task, output.fingerprint())));
            }
        }
        self.clear();
        self.lost.replace(fingerprints);
    }

    pub fn clear(&self) {
        self.slots.take();
        self.lost.take();
        self.filled.set(0);
        self.index.take();
        self.account(|| self.bytes.set(0));
    }

    /// Appends every producer's piece of a partition, in the order of the producers.
    pub fn pieces(&self, partition: u32, pieces: &mut Vec<Piece>) {
        let slots = self.slots.borrow();
        let segment =
            |task: u32| slots[task as usize].as_ref().and_then(|stored| stored.segment.as_ref());
        let index = self.index.borrow();
        let index = index.get_or_init(|| {
            let mut index: Vec<[u32; 3]> = Vec::new();
            for task in 0..slots.len() as u32 {
                let partitions = segment(task).map_or(&[][..], |segment| &segment.partitions);
                index.extend(
                    partitions
                        .iter()
                        .zip(0..)
                        .map(|((partition, _), place)| [*partition, task, place]),
                );
            }
            let order = order_by(&mut index.iter().map(|entry| entry[0].into()));
            order.iter().map(|&row| index[row as usize]).collect()
        });
        let first = index.partition_point(|entry| entry[0] < partition);
        for &[_, task, place] in index[first..].iter().take_while(|entry| entry[0] == partition) {
            let segment = segment(task).expect("the index is dropped when a slot changes").clone();
            let rows = &segment.partitions[place as usize].1;
            pieces.push(Piece { rows: rows.start as usize..rows.end as usize, segment });
        }
    }

    /// Protects the shelf from eviction while a DAG runs.
    pub fn hold(&self, dag: u32) {
        self.account(|| self.users.set(self.users.get() + 1));
        self.uses.set(self.uses.get().wrapping_add(1));
        self.last_dag.set(dag);
    }

    pub fn release(self: &Rc<Self>) {
        self.account(|| self.users.set(self.users.get() - 1));
        if self.users.get() > 0 || self.bytes() == 0 || self.keep == Keep::Checkpoint {
            return;
        }
        self.index.take();
        let store = &self.store;
        {
            let mut idle = store.idle[self.keep as usize].borrow_mut();
            if idle.len() == idle.capacity() {
                idle.retain(|entry| still_idle(entry).is_some());
                let room = idle.len();
                idle.reserve(room);
            }
            idle.push_back((Rc::downgrade(self), self.uses.get()));
        }
        // The newest is spared, as the next job is the likeliest to want it.
        let share = (store.limit / IDLE_SHUFFLE_SHARE).max(self.bytes());
        while self.keep == Keep::Shuffle
            && store.idle_shuffle_bytes.get() > share
            && store.evict(Keep::Shuffle)
        {}
    }

    /// The DAG that used it last, unless one is using it now.
    pub fn idle_since_dag(&self) -> Option<u32> {
        (self.users.get() == 0).then(|| self.last_dag.get())
    }

    /// Makes a change, and keeps the store's total of idle shuffle bytes true.
    fn account(&self, change: impl FnOnce()) {
        let idle_bytes =
            || if self.keep == Keep::Shuffle && self.users.get() == 0 { self.bytes() } else { 0 };
        let total = &self.store.idle_shuffle_bytes;
        total.set(total.get() - idle_bytes());
        change();
        total.set(total.get() + idle_bytes());
    }
}

impl Drop for Shelf {
    fn drop(&mut self) {
        self.clear();
    }
}
