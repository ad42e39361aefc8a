//! The wakers that user futures are polled with.

use crate::error::{Error, Result};
use futures::task::{ArcWake, waker};
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

/// Futures that have asked to be polled again. Natively they may ask from other threads.
#[derive(Default)]
pub(super) struct Wakes {
    serials: Mutex<VecDeque<u64>>,
    arrived: Condvar,
}

impl Wakes {
    pub fn waker(self: Arc<Self>, serial: u64) -> Waker {
        waker(Arc::new(Wake(serial, self)))
    }

    pub fn serials(&self) -> MutexGuard<'_, VecDeque<u64>> {
        self.serials.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait(&self, most_ms: Option<f64>) -> Result<()> {
        if cfg!(target_arch = "wasm32") {
            return Err(Error::IllegalState(
                "this call cannot block while a task waits on the outside world".into(),
            ));
        }
        let most = most_ms.map_or(Duration::MAX, |ms| Duration::from_secs_f64(ms / 1000.0));
        drop(self.arrived.wait_timeout_while(self.serials(), most, |serials| serials.is_empty()));
        Ok(())
    }
}

struct Wake(u64, Arc<Wakes>);

impl ArcWake for Wake {
    fn wake_by_ref(this: &Arc<Self>) {
        this.1.serials().push_back(this.0);
        this.1.arrived.notify_one();
    }
}
