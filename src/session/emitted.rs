//! Memory accounting for the records that a DAG's tasks emit.
//!
//! The front end stores the records. They count against the budget for as long as the session
//! references them. After an eviction, only the clients that the user still holds keep them alive.

use crate::HashMap;
use crate::error::Result;
use crate::shuffle::{EvictableReservation, Lease, Store};
use std::any::Any;
use std::rc::Rc;

/// The session's reference to a DAG's emitted records. It starts as a strong reference.
pub(crate) trait OutputReference {
    /// What a new client must hold to keep the records alive, unless the front end tracks that.
    fn get_client_handle(&self) -> Option<Rc<dyn Any>>;
    /// False if the records were freed after [`downgrade`](Self::downgrade).
    fn has_records(&self) -> bool;
    /// Makes the reference weak.
    fn downgrade(&self);
    /// Makes the reference strong for a new run. Records that were freed are replaced by none.
    fn upgrade(&self);
}

pub(super) struct EmittedOutput {
    store: Rc<Store>,
    /// `None` for an RDD job, which emits nothing.
    reference: Option<Rc<dyn OutputReference>>,
    /// By vertex index and task index.
    task_bytes: HashMap<(u32, u32), usize>,
    /// Covers `task_bytes` while the DAG runs.
    pinned: Lease,
    /// Covers `task_bytes` after the DAG has ended.
    evictable: Option<Rc<EvictableReservation>>,
}

impl EmittedOutput {
    pub fn new(store: Rc<Store>, reference: Option<Rc<dyn OutputReference>>) -> Self {
        let pinned = store.lease();
        Self { store, reference, task_bytes: HashMap::default(), pinned, evictable: None }
    }

    pub fn bytes(&self) -> usize {
        self.pinned.bytes() + self.evictable.as_ref().map_or(0, |evictable| evictable.bytes())
    }

    pub fn get_client_handle(&self) -> Option<Rc<dyn Any>> {
        self.reference.as_ref()?.get_client_handle()
    }

    pub fn add_task(&mut self, vertex: u32, task: u32, lease: Lease) {
        self.remove_task(vertex, task);
        self.task_bytes.insert((vertex, task), lease.bytes());
        self.pinned.merge(lease);
    }

    /// Returns false if the task has no emitted records.
    pub fn remove_task(&mut self, vertex: u32, task: u32) -> bool {
        let removed = self.task_bytes.remove(&(vertex, task));
        removed.map(|bytes| self.pinned.split_off(bytes)).is_some()
    }

    /// Allows eviction. Called when the DAG ends.
    pub fn unpin(&mut self) {
        if let Some(reference) = self.reference.clone().filter(|_| self.pinned.bytes() > 0) {
            let lease = self.pinned.split_off(self.pinned.bytes());
            let on_evict = Box::new(move || reference.downgrade());
            self.evictable = Some(EvictableReservation::new(&self.store, lease, on_evict));
        }
    }

    /// Returns the reservation to the budget. Called when the DAG is purged.
    pub fn release(&mut self) {
        self.evictable = None;
    }

    fn count_kept_bytes(&self, is_kept: &[bool]) -> usize {
        let kept = self.task_bytes.iter().filter(|((vertex, _), _)| is_kept[*vertex as usize]);
        kept.map(|(_, bytes)| bytes).sum()
    }

    /// Whether a rerun that keeps these vertices would need records that have been freed.
    pub fn is_missing_records(&self, is_kept: &[bool]) -> bool {
        self.count_kept_bytes(is_kept) > 0
            && self.reference.as_ref().is_some_and(|reference| !reference.has_records())
    }

    /// Reserves memory for the records that a rerun keeps, if they have been evicted. Call it
    /// before checking what else the rerun needs, as it may evict other data.
    pub fn reserve_evicted(&self, is_kept: &[bool]) -> Result<Lease> {
        let mut lease = self.store.lease();
        lease.resize(self.count_kept_bytes(is_kept).saturating_sub(self.bytes()))?;
        Ok(lease)
    }

    /// Pins the records that a rerun keeps, with the result of `reserve_evicted`. Returns the
    /// vertex and task indices of the other records, which the caller must discard.
    pub fn pin(&mut self, is_kept: &[bool], reserved: Lease) -> Vec<(u32, u32)> {
        drop((reserved, self.evictable.take()));
        self.pinned.resize(self.count_kept_bytes(is_kept)).expect("as much was just released");
        self.reference.iter().for_each(|reference| reference.upgrade());
        let discarded = self.task_bytes.extract_if(|(vertex, _), _| !is_kept[*vertex as usize]);
        discarded.map(|(task, _)| task).collect()
    }
}
