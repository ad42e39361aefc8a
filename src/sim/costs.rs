use crate::Time;
use serde::{Deserialize, Serialize};

/// How long things take on the session clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Costs {
    pub container_launch_ms: Time,
    pub task_ms: Time,
    /// For each record that an attempt reads or writes. A number, as it may be under a microsecond.
    pub record_ms: f64,
}

impl Default for Costs {
    fn default() -> Self {
        Self { container_launch_ms: 500.into(), task_ms: 50.into(), record_ms: 0.1 }
    }
}

impl Costs {
    pub const FREE: Costs =
        Costs { container_launch_ms: Time::ZERO, task_ms: Time::ZERO, record_ms: 0.0 };

    pub(crate) fn of_attempt(&self, records: f64) -> Time {
        self.task_ms + Time::from_ms(self.record_ms * records)
    }
}
