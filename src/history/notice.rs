use super::ids::{attempt_id, dag_id};
use super::{
    AttemptCause, AttemptRef, AttemptState, ContainerEvent, DagState, Entry, Event, SlaEvent,
    VertexState,
};
use crate::Time;
use crate::graph::Graph;
use serde::Serialize;

/// What a session tells its subscribers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Notice {
    #[serde(rename_all = "camelCase")]
    Dag {
        at_ms: Time,
        dag_id: String,
        run: u32,
        state: DagState,
    },
    #[serde(rename_all = "camelCase")]
    Vertex {
        at_ms: Time,
        dag_id: String,
        vertex: String,
        state: VertexState,
    },
    #[serde(rename_all = "camelCase")]
    Attempt {
        at_ms: Time,
        dag_id: String,
        id: String,
        vertex: String,
        task: u32,
        attempt: u32,
        state: AttemptState,
        cause: Option<AttemptCause>,
    },
    #[serde(rename_all = "camelCase")]
    Breakpoint {
        at_ms: Time,
        dag_id: String,
        vertex: String,
    },
    #[serde(rename_all = "camelCase")]
    Sla {
        at_ms: Time,
        dag_id: String,
        event: SlaEvent,
    },
    Container(ContainerEvent),
    #[serde(rename_all = "camelCase")]
    Master {
        at_ms: Time,
        down: bool,
    },
    /// A fault struck, or missed because what it names is not there.
    #[serde(rename_all = "camelCase")]
    Fault {
        at_ms: Time,
        struck: bool,
        message: String,
    },
}

impl Notice {
    /// The notice for an event of the given run, if subscribers are told of its kind.
    pub(crate) fn of(
        dag: u32,
        run: u32,
        graph: &Graph,
        &Entry(at_ms, ref event): &Entry,
    ) -> Option<Self> {
        let dag_id = dag_id(dag);
        let name = |vertex: u32| graph.vertices[vertex as usize].name.clone();
        let attempt = |id: AttemptRef, state, cause| Notice::Attempt {
            at_ms,
            dag_id: dag_id.clone(),
            id: attempt_id(dag, id),
            vertex: name(id.0),
            task: id.1,
            attempt: id.2,
            state,
            cause,
        };
        Some(match *event {
            Event::Dag(state, _) => Notice::Dag { at_ms, dag_id, run, state },
            Event::Vertex(vertex, state, _) => {
                Notice::Vertex { at_ms, dag_id, vertex: name(vertex), state }
            }
            Event::Started(id, ..) => attempt(id, AttemptState::Running, None),
            Event::Ended(id, cause, _) => {
                attempt(id, cause.map_or(AttemptState::Succeeded, AttemptCause::state), cause)
            }
            Event::Breakpoint(vertex) => Notice::Breakpoint { at_ms, dag_id, vertex: name(vertex) },
            Event::Sla(event) => Notice::Sla { at_ms, dag_id, event },
            _ => return None,
        })
    }
}
