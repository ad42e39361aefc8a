use crate::Decimal;
use crate::Time;
use crate::error::{Result, bad_input};
use crate::master::{Config, DagPriority};
use crate::sim::{Costs, Fault, Perturb};
use serde::{Deserialize, Serialize};

/// How a session is set up. Start from `SessionOptions::default()`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SessionOptions {
    /// The most containers alive at once.
    pub containers: u32,
    pub slots_per_container: u32,
    /// Spark's `spark.default.parallelism`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_parallelism: Option<u32>,
    pub seed: u64,
    /// The failure that reaches this count fails the task.
    pub max_failed_attempts: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempt_timeout_ms: Option<Time>,
    /// Copies an attempt that has run twice the median of its finished siblings.
    pub speculation: bool,
    #[serde(rename = "maxConcurrentDAGs")]
    pub max_concurrent_dags: u32,
    pub dag_priority: DagPriority,
    pub container_idle_ms: Time,
    pub costs: Costs,
    #[cfg_attr(target_arch = "wasm32", tsify(type = "readonly unknown[]"))]
    pub faults: Vec<Fault>,
    /// Set by a sweep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub perturb: Option<Perturb>,
    /// The budget for records: sources, shuffles, caches, broadcasts and emitted output.
    pub max_memory_bytes: u64,
    /// How many finished DAGs the session remembers.
    #[serde(rename = "retainDAGs")]
    pub retain_dags: u32,
    /// How many records into and out of each attempt the history keeps a preview of.
    pub sample_records: u32,
}

impl Default for SessionOptions {
    fn default() -> Self {
        Self {
            containers: 4,
            slots_per_container: 1,
            default_parallelism: None,
            seed: 0,
            max_failed_attempts: 4,
            attempt_timeout_ms: None,
            speculation: false,
            max_concurrent_dags: 128,
            dag_priority: DagPriority::Fifo,
            container_idle_ms: 300_000.into(),
            costs: Costs::default(),
            faults: Vec::new(),
            perturb: None,
            max_memory_bytes: 1 << 30,
            retain_dags: 1000,
            sample_records: 0,
        }
    }
}

impl SessionOptions {
    pub(super) fn check(&self) -> Result<()> {
        for (name, value, most) in [
            ("containers", self.containers.into(), 100_000),
            ("slotsPerContainer", self.slots_per_container.into(), 10_000),
            (
                "defaultParallelism",
                self.default_parallelism.unwrap_or(1).into(),
                crate::graph::MAX_TASKS,
            ),
            ("maxFailedAttempts", self.max_failed_attempts.into(), 1000),
            ("maxConcurrentDAGs", self.max_concurrent_dags.into(), u32::MAX.into()),
            // wasm has 4 GiB in all, and sorting or growing a buffer needs room beside the data.
            ("maxMemoryBytes", self.max_memory_bytes, 1 << 31),
        ] {
            if !(1..=most).contains(&value) {
                return Err(bad_input!(
                    "session options: {name} must be from 1 to {most}, not {value}"
                ));
            }
        }
        if !(0.0..=Time::MAX.ms()).contains(&self.costs.record_ms) {
            return Err(bad_input!(
                "session options: costs.recordMs must be 0 or more, not {}",
                Decimal(self.costs.record_ms)
            ));
        }
        if self.sample_records > 100 {
            return Err(bad_input!(
                "session options: sampleRecords must be from 0 to 100, not {}",
                self.sample_records
            ));
        }
        if self.attempt_timeout_ms == Some(Time::ZERO) {
            return Err(bad_input!(
                "session options: attemptTimeoutMs must be above 0; leave it out for no timeout"
            ));
        }
        self.faults.iter().try_for_each(|fault| fault.check(false))
    }

    pub(super) fn for_master(&self) -> Config {
        Config {
            containers: self.containers,
            slots_per_container: self.slots_per_container,
            container_launch: self.costs.container_launch_ms,
            container_idle: self.container_idle_ms,
            max_failed_attempts: self.max_failed_attempts,
            forgives_losses: self.perturb.as_ref().is_some_and(|perturb| perturb.faults.is_some()),
            max_concurrent_dags: self.max_concurrent_dags,
            priority: self.dag_priority,
            speculation: self.speculation,
        }
    }
}
