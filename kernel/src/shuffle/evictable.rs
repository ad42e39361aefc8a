//! Reservations for data that is stored outside the [`Store`], and that the store may evict.

use super::{Lease, Store};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};

/// Evictable reservations may take up to `1 / EVICTABLE_SHARE` of the budget.
const EVICTABLE_SHARE: usize = 2;

type OnEvict = Box<dyn FnOnce()>;

/// Counts against the budget until it is evicted or dropped.
pub struct EvictableReservation {
    store: Rc<Store>,
    state: RefCell<Option<(Lease, OnEvict)>>,
}

/// A store's evictable reservations, oldest first.
#[derive(Default)]
pub(super) struct EvictionQueue {
    entries: RefCell<VecDeque<Weak<EvictableReservation>>>,
    total_bytes: Cell<usize>,
}

impl EvictableReservation {
    /// `on_evict` must free the data. It is not called if the reservation is dropped first.
    pub fn new(store: &Rc<Store>, lease: Lease, on_evict: OnEvict) -> Rc<Self> {
        let (queue, bytes) = (&store.evictable, lease.bytes());
        let max_bytes = (store.limit() / EVICTABLE_SHARE).saturating_sub(bytes);
        while queue.total_bytes.get() > max_bytes && queue.evict_oldest() {}

        let state = RefCell::new(Some((lease, on_evict)));
        let reservation = Rc::new(Self { store: store.clone(), state });
        let mut entries = queue.entries.borrow_mut();
        if entries.len() == entries.capacity() {
            entries.retain(|entry| entry.strong_count() > 0);
            let live_count = entries.len();
            entries.reserve(live_count);
        }
        entries.push_back(Rc::downgrade(&reservation));
        queue.total_bytes.update(|total| total + bytes);
        reservation
    }

    /// 0 after eviction.
    pub fn bytes(&self) -> usize {
        self.state.borrow().as_ref().map_or(0, |(lease, _)| lease.bytes())
    }

    fn release(&self) -> Option<OnEvict> {
        let (lease, on_evict) = self.state.take()?;
        self.store.evictable.total_bytes.update(|total| total - lease.bytes());
        Some(on_evict)
    }
}

impl Drop for EvictableReservation {
    fn drop(&mut self) {
        self.release();
    }
}

impl EvictionQueue {
    /// Returns false if the queue is empty.
    pub(super) fn evict_oldest(&self) -> bool {
        let Some(entry) = self.entries.borrow_mut().pop_front() else { return false };
        if let Some(on_evict) = entry.upgrade().and_then(|reservation| reservation.release()) {
            on_evict();
        }
        true
    }
}
