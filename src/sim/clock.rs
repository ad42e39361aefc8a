use crate::Time;
use crate::sorted_map::SortedMap;

/// The session clock: a time, and the timers that it can leap to.
pub(crate) struct Clock<T> {
    now: Time,
    timers: SortedMap<TimerKey, T>,
    /// How many timers there are of each pace.
    counts: [usize; 3],
    serial: u64,
}

/// Whether a timer is reason enough to move the clock. At one moment they fire in this order,
/// so work that ends exactly on a deadline has met it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pace {
    /// Modelled work ends then.
    Work,
    /// It fires if the clock passes it for another reason.
    Passive,
    /// Somebody is waiting for that time to come.
    Awaited,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TimerKey {
    pub at: Time,
    pace: Pace,
    rank: u64,
    serial: u64,
}

impl<T> Clock<T> {
    pub fn new() -> Self {
        Self { now: Time::ZERO, timers: SortedMap::default(), counts: [0; 3], serial: 0 }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// Timers of one moment and pace fire by `rank`, and then in the order they were set.
    pub fn set(&mut self, at: Time, pace: Pace, rank: u64, timer: T) -> TimerKey {
        self.serial += 1;
        let key = TimerKey { at: at.max(self.now), pace, rank, serial: self.serial };
        self.timers.insert(key, timer);
        self.counts[pace as usize] += 1;
        key
    }

    pub fn cancel(&mut self, key: TimerKey) -> Option<T> {
        self.timers.remove(&key).inspect(|_| self.counts[key.pace as usize] -= 1)
    }

    pub fn has(&self, pace: Pace) -> bool {
        self.counts[pace as usize] > 0
    }

    /// In the order they will fire.
    pub fn timers(&self) -> impl Iterator<Item = (Time, &T)> {
        self.timers.iter().map(|(key, timer)| (key.at, timer))
    }

    pub fn next_time(&self) -> Option<Time> {
        self.timers.first_key().map(|key| key.at)
    }

    /// Moves forward, but never past a timer.
    pub fn advance_towards(&mut self, time: Time) {
        self.now = self.now.max(self.next_time().map_or(time, |next| next.min(time)));
    }

    pub fn take_due(&mut self) -> Option<T> {
        self.next_time().filter(|&next| next <= self.now)?;
        let (key, timer) = self.timers.pop_first()?;
        self.counts[key.pace as usize] -= 1;
        Some(timer)
    }

    pub fn clear(&mut self) {
        self.timers = SortedMap::default();
        self.counts = [0; 3];
    }
}
