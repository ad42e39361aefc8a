//! What happened, as compact events, and the one reducer that turns events into status.
//! Live status, past status and saved runs all come from here. It holds no records.

mod diagnostics;
mod event;
mod filter;
mod ids;
mod notice;
mod record;
mod redact;
mod reducer;

mod saved;
mod states;
mod status;
mod totals;
mod view;

pub(crate) use diagnostics::rerunning_note;
pub use event::{
    AttemptRef, ContainerChange, ContainerEvent, EdgeCount, Entry, Event, Reason, Report, Sampled,
};
pub(crate) use filter::list;
pub use filter::{DagList, DagSummary, ListOptions};
pub(crate) use ids::{SESSION_ID, dag_id, dag_number};
pub use notice::Notice;
pub(crate) use record::DagRecord;
pub(crate) use redact::PathRedactor;
pub(crate) use reducer::{DagView, MAX_RERUNS};
pub use saved::{History, SavedDag, SavedRun};
pub use states::*;
pub use status::*;
