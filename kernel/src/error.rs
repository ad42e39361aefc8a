//! The two kinds of error: a call that was refused, and an attempt that failed.

use std::any::Any;
use std::fmt::Write;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. The session stays usable after any of these but `Closed`.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Every problem that validation found.
    #[error("{}", list_problems(.0))]
    InvalidDag(Vec<String>),
    /// An argument, an option or a record is malformed.
    #[error("{0}")]
    BadInput(String),
    /// The call is well formed, but the state of the DAG does not allow it.
    #[error("{0}")]
    IllegalState(String),
    #[error("Too many {what}: {} max={max}", max + 1)]
    CounterLimit { what: &'static str, max: usize },
    #[error(
        "the session's data would grow past maxMemoryBytes ({limit} bytes); \
         raise it, add a combiner, or use less data"
    )]
    OutOfMemory { limit: usize },
    /// The job of an RDD action failed or was killed.
    #[cfg(not(target_arch = "wasm32"))]
    #[error("{0}")]
    JobFailed(String),
    #[error("the session is closed")]
    Closed,
}

impl Error {
    /// A name for its kind, which JavaScript sees as the error's `code`.
    pub fn code(&self) -> &'static str {
        match self {
            Error::InvalidDag(_) => "INVALID_DAG",
            Error::BadInput(_) => "BAD_INPUT",
            Error::IllegalState(_) => "ILLEGAL_STATE",
            Error::CounterLimit { .. } => "COUNTER_LIMIT",
            Error::OutOfMemory { .. } => "OUT_OF_MEMORY",
            #[cfg(not(target_arch = "wasm32"))]
            Error::JobFailed(_) => "TASK_FAILED",
            Error::Closed => "CLOSED",
        }
    }
}

fn list_problems(problems: &[String]) -> String {
    if let [only] = problems {
        return format!("invalid DAG: {only}");
    }
    let mut text = format!("invalid DAG, {} problems:", problems.len());
    for problem in problems {
        let _ = write!(text, "\n- {problem}");
    }
    text
}

/// Builds an [`Error::BadInput`] as `format!` builds a string.
#[macro_export]
macro_rules! bad_input {
    ($($arg:tt)*) => { $crate::error::Error::BadInput(format!($($arg)*)) };
}
pub use bad_input;

/// Why user code failed. `?` turns any error into one.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskError {
    pub message: String,
    /// A fatal error fails the task at once, without a retry.
    pub fatal: bool,
}

impl TaskError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), fatal: false }
    }

    pub fn fatal(message: impl Into<String>) -> Self {
        Self { message: message.into(), fatal: true }
    }
}

impl<E: std::error::Error + 'static> From<E> for TaskError {
    fn from(error: E) -> Self {
        // A retry would write the same data into the same budget.
        let fatal = matches!((&error as &dyn Any).downcast_ref(), Some(Error::OutOfMemory { .. }));
        let (mut message, mut source) = (error.to_string(), error.source());
        while let Some(cause) = source {
            // Some errors print their source themselves.
            let text = cause.to_string();
            if !message.ends_with(&text) {
                message = format!("{message}: {text}");
            }
            source = cause.source();
        }
        Self { message, fatal }
    }
}

pub type TaskResult<T = ()> = Result<T, TaskError>;

/// The end of a message about an unknown name: the nearest known one, or else a few of them.
pub fn suggest<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    // Enough for a hint, and it keeps a large DAG full of bad names linear to validate.
    const MOST_COMPARED: usize = 64;
    const MOST_LISTED: usize = 16;
    let known: Vec<&str> = known.into_iter().take(MOST_COMPARED).collect();
    let folded =
        |name: &str| name.chars().take(64).map(|c| c.to_ascii_lowercase()).collect::<String>();
    let wanted = folded(unknown);
    let nearest = known
        .iter()
        .map(|name| (strsim::osa_distance(&wanted, &folded(name)), name))
        .min_by_key(|(distance, _)| *distance);
    match nearest {
        None => String::new(),
        Some((distance, name)) if distance <= wanted.len().max(name.len()) / 2 => {
            format!("; did you mean \"{name}\"?")
        }
        Some(_) if known.len() > MOST_LISTED => {
            format!("; expected one of {}, ...", known[..MOST_LISTED].join(", "))
        }
        Some(_) => format!("; expected one of {}", known.join(", ")),
    }
}
