//! States and causes, under Tez's names wherever Tez has one.

use crate::names::named_enum;

named_enum! {
    DagState {
        /// Waiting for its turn to run.
        Submitted = "SUBMITTED",
        Running = "RUNNING",
        Suspended = "SUSPENDED",
        Succeeded = "SUCCEEDED",
        Failed = "FAILED",
        Killed = "KILLED",
        /// The engine itself broke.
        Error = "ERROR",
    }
}

impl DagState {
    pub fn is_completed(self) -> bool {
        !matches!(self, Self::Submitted | Self::Running | Self::Suspended)
    }
}

named_enum! {
    VertexState {
        New = "NEW",
        Running = "RUNNING",
        Committing = "COMMITTING",
        Terminating = "TERMINATING",
        Succeeded = "SUCCEEDED",
        Failed = "FAILED",
        Killed = "KILLED",
    }
}

named_enum! {
    TaskState {
        New = "NEW",
        Scheduled = "SCHEDULED",
        Running = "RUNNING",
        Succeeded = "SUCCEEDED",
        Failed = "FAILED",
        Killed = "KILLED",
    }
}

named_enum! {
    AttemptState {
        Starting = "STARTING",
        Running = "RUNNING",
        Succeeded = "SUCCEEDED",
        Failed = "FAILED",
        Killed = "KILLED",
    }
}

named_enum! {
    /// Who answered a status call.
    StatusSource {
        /// The application master, while the DAG runs.
        Am = "AM",
        /// What was last known, while the master is down.
        Cache = "CACHE",
        History = "HISTORY",
    }
}

named_enum! {
    DagCause {
        DagKill = "DAG_KILL",
        VertexFailure = "VERTEX_FAILURE",
        CommitFailure = "COMMIT_FAILURE",
        CounterLimitsExceeded = "COUNTER_LIMITS_EXCEEDED",
        /// Another job replaced shuffle output that this one shares with different records.
        InputChanged = "INPUT_CHANGED",
    }
}

named_enum! {
    VertexCause {
        DagTerminated = "DAG_TERMINATED",
        OtherVertexFailure = "OTHER_VERTEX_FAILURE",
        OwnTaskFailure = "OWN_TASK_FAILURE",
        CommitFailure = "COMMIT_FAILURE",
        CounterLimitsExceeded = "COUNTER_LIMITS_EXCEEDED",
    }
}

named_enum! {
    /// Why an attempt did not succeed, or no longer counts.
    AttemptCause {
        /// An error that the processor did not catch, as in Tez.
        FrameworkError = "FRAMEWORK_ERROR",
        /// A fatal error, or an injected one.
        ApplicationError = "APPLICATION_ERROR",
        /// It ran past `attemptTimeoutMs`.
        NoProgress = "NO_PROGRESS",
        OutputLost = "OUTPUT_LOST",
        ServiceBusy = "SERVICE_BUSY",
        NodeFailed = "NODE_FAILED",
        /// Its input was lost, and it gave up its slot until that is back.
        InternalPreemption = "INTERNAL_PREEMPTION",
        /// A producer ran again and wrote other records than this attempt had read.
        InputChanged = "INPUT_CHANGED",
        TerminatedByClient = "TERMINATED_BY_CLIENT",
        TerminatedAtShutdown = "TERMINATED_AT_SHUTDOWN",
        TerminatedAtRecovery = "TERMINATED_AT_RECOVERY",
        TerminatedEffectiveSpeculation = "TERMINATED_EFFECTIVE_SPECULATION",
        TerminatedIneffectiveSpeculation = "TERMINATED_INEFFECTIVE_SPECULATION",
    }
}

impl AttemptCause {
    /// A failure spends one of the task's attempts; a kill does not.
    pub fn state(self) -> AttemptState {
        match self {
            Self::FrameworkError | Self::ApplicationError | Self::NoProgress | Self::OutputLost => {
                AttemptState::Failed
            }
            _ => AttemptState::Killed,
        }
    }

    /// Whether the task itself is being killed.
    pub(crate) fn ends_task(self) -> bool {
        matches!(self, Self::TerminatedByClient | Self::TerminatedAtShutdown)
    }
}

named_enum! {
    /// Why a task needed another attempt.
    ReasonKind {
        Retry = "retry",
        Timeout = "timeout",
        Rejected = "rejected",
        Speculation = "speculation",
        ContainerLost = "container-lost",
        OutputLost = "output-lost",
        InputLost = "input-lost",
        InputChanged = "input-changed",
        MasterRestart = "master-restart",
    }
}

impl ReasonKind {
    /// Why a task goes on after an attempt that ended with this cause.
    pub(crate) fn after(cause: Option<AttemptCause>) -> Self {
        match cause {
            Some(AttemptCause::FrameworkError | AttemptCause::ApplicationError) => Self::Retry,
            Some(AttemptCause::NoProgress) => Self::Timeout,
            Some(AttemptCause::ServiceBusy) => Self::Rejected,
            Some(AttemptCause::NodeFailed) => Self::ContainerLost,
            Some(AttemptCause::OutputLost) => Self::OutputLost,
            // The other causes point at another task, which only the master that saw them knew.
            _ => Self::MasterRestart,
        }
    }
}

named_enum! {
    SlaEvent {
        StartMet = "START_MET",
        StartMiss = "START_MISS",
        DurationMet = "DURATION_MET",
        DurationMiss = "DURATION_MISS",
        EndMet = "END_MET",
        EndMiss = "END_MISS",
    }
}
