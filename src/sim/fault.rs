use crate::Decimal;
use crate::Time;
use crate::error::{Result, bad_input};
use crate::names::named_enum;
use serde::{Deserialize, Serialize};
use std::fmt;

named_enum! {
    FaultKind {
        FailAttempt = "fail-attempt",
        RejectAttempt = "reject-attempt",
        SlowAttempt = "slow-attempt",
        LoseOutput = "lose-output",
        KillContainer = "kill-container",
        RestartMaster = "restart-master",
        KillDag = "kill-dag",
        SuspendDag = "suspend-dag",
        ResumeDag = "resume-dag",
        Random = "random",
    }
}

/// Something that goes wrong on purpose. Build one with the function named after its kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Fault {
    pub kind: FaultKind,
    /// The DAG's number in the session, from 1. Without it the fault applies to any DAG.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dag: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vertex: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attempts: Option<Vec<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub down_ms: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<At>,
}

/// When a fault fires. It fires once.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum At {
    Ms(Time),
    /// The succeeded fraction of a DAG's tasks.
    Progress(f64),
}

impl Fault {
    fn new(kind: FaultKind) -> Self {
        Self {
            kind,
            dag: None,
            vertex: None,
            task: None,
            attempts: None,
            ms: None,
            container: None,
            down_ms: None,
            rate: None,
            at: None,
        }
    }

    fn on_task(kind: FaultKind, vertex: &str, task: u32) -> Self {
        Self { vertex: Some(vertex.into()), task: Some(task), ..Self::new(kind) }
    }

    pub fn fail_attempt(vertex: &str, task: u32) -> Self {
        Self::on_task(FaultKind::FailAttempt, vertex, task)
    }

    pub fn reject_attempt(vertex: &str, task: u32) -> Self {
        Self::on_task(FaultKind::RejectAttempt, vertex, task)
    }

    pub fn slow_attempt(vertex: &str, task: u32, ms: impl Into<Time>) -> Self {
        Self { ms: Some(ms.into()), ..Self::on_task(FaultKind::SlowAttempt, vertex, task) }
    }

    pub fn lose_output(vertex: &str, task: u32) -> Self {
        Self::on_task(FaultKind::LoseOutput, vertex, task)
    }

    pub fn kill_container(container: u32) -> Self {
        Self { container: Some(container), ..Self::new(FaultKind::KillContainer) }
    }

    pub fn restart_master(down_ms: impl Into<Time>) -> Self {
        Self { down_ms: Some(down_ms.into()), ..Self::new(FaultKind::RestartMaster) }
    }

    pub fn kill_dag() -> Self {
        Self::new(FaultKind::KillDag)
    }

    pub fn suspend_dag() -> Self {
        Self::new(FaultKind::SuspendDag)
    }

    pub fn resume_dag() -> Self {
        Self::new(FaultKind::ResumeDag)
    }

    pub fn random(rate: f64) -> Self {
        Self { rate: Some(rate), ..Self::new(FaultKind::Random) }
    }

    /// Which attempts of the task it strikes; by default the first.
    pub fn attempts(self, attempts: impl IntoIterator<Item = u32>) -> Self {
        Self { attempts: Some(attempts.into_iter().collect()), ..self }
    }

    pub fn in_dag(self, number: u32) -> Self {
        Self { dag: Some(number), ..self }
    }

    pub fn at_ms(self, ms: impl Into<Time>) -> Self {
        Self { at: Some(At::Ms(ms.into())), ..self }
    }

    pub fn at_progress(self, fraction: f64) -> Self {
        Self { at: Some(At::Progress(fraction)), ..self }
    }

    /// Whether it fires once at a moment, as opposed to lying in wait for attempts.
    pub(crate) fn is_timed(&self) -> bool {
        use FaultKind::*;
        !matches!(self.kind, FailAttempt | RejectAttempt | SlowAttempt | Random)
    }

    /// Checks that it has the fields of its kind and no others. Only a fault that is injected
    /// into a running session can do without `at`.
    pub(crate) fn check(&self, injected: bool) -> Result<()> {
        use FaultKind::*;
        let kind = self.kind;
        let on_attempt = matches!(kind, FailAttempt | RejectAttempt | SlowAttempt);
        let on_task = on_attempt || kind == LoseOutput;
        for (field, present, allowed, optional) in [
            ("vertex", self.vertex.is_some(), on_task, false),
            ("task", self.task.is_some(), on_task, false),
            ("attempts", self.attempts.is_some(), on_attempt, true),
            ("ms", self.ms.is_some(), kind == SlowAttempt, false),
            ("container", self.container.is_some(), kind == KillContainer, false),
            ("downMs", self.down_ms.is_some(), kind == RestartMaster, false),
            ("rate", self.rate.is_some(), kind == Random, false),
            ("at", self.at.is_some(), self.is_timed(), injected),
        ] {
            match (present, allowed) {
                (true, false) => {
                    return Err(bad_input!("a {kind} fault does not take \"{field}\""));
                }
                (false, true) if !optional => {
                    return Err(bad_input!("a {kind} fault needs \"{field}\""));
                }
                _ => {}
            }
        }
        let progress =
            if let Some(At::Progress(fraction)) = self.at { Some(fraction) } else { None };
        if let Some(fraction) =
            self.rate.or(progress).filter(|fraction| !(0.0..=1.0).contains(fraction))
        {
            return Err(bad_input!(
                "a {kind} fault's {} must be from 0 to 1, not {}",
                if progress.is_some() { "progress" } else { "rate" },
                Decimal(fraction)
            ));
        }
        if self.dag == Some(0) {
            return Err(bad_input!(
                "a fault's \"dag\" is a DAG's number in the session, which starts at 1"
            ));
        }
        Ok(())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        match (&self.vertex, self.task, self.container) {
            (Some(vertex), Some(task), _) => write!(f, " on task {task} of \"{vertex}\""),
            (_, _, Some(container)) => write!(f, " on container {container}"),
            _ => Ok(()),
        }
    }
}
