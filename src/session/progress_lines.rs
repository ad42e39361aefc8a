use super::StatusClient;
use crate::history::StatusOption;
use crate::{Decimal, Time};

/// Decides when to print Tez's progress lines, and writes them.
#[derive(Default)]
pub(crate) struct ProgressLines {
    /// The percentage printed last, and when.
    last: Option<(f64, Time)>,
}

impl ProgressLines {
    pub const POLL_MS: u32 = 500;
    const QUIET_MS: u32 = 5000;

    pub fn lines(
        &mut self,
        client: &StatusClient,
        options: &[StatusOption],
        now: Time,
    ) -> Vec<String> {
        // Counters are printed only at the end.
        let options = if client.view().state.is_completed() { options } else { &[] };
        let status = client.status_despite_limits(options);
        let mut lines = Vec::new();
        let percent = status.progress.percent().unwrap_or(0.0);
        if self.last.is_none() {
            lines.push("DAG initialized: CurrentState=Running".into());
        }
        let news = self
            .last
            .is_none_or(|(printed, at)| percent > printed || now - at > Self::QUIET_MS.into());
        if news || status.is_completed {
            self.last = Some((percent, now));
            lines.push(format!(
                "DAG: State: {} Progress: {}% {}",
                status.state,
                Decimal(percent),
                status.progress
            ));
            for (name, progress) in &status.vertex_progress.0 {
                lines.push(format!(
                    "\tVertexStatus: VertexName: {name} Progress: {}% {progress}",
                    Decimal(progress.percent().unwrap_or(100.0))
                ));
            }
        }
        if status.is_completed {
            if let Some(counters) = &status.counters {
                counters.add_lines(&mut lines);
            }
            lines.push(format!("DAG completed. FinalState={}", status.state));
        }
        lines
    }
}
