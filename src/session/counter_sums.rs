//! Running sums of a DAG's user counters, kept only to notice when they pass Tez's limits.

use crate::Counters;

#[derive(Default)]
pub(super) struct CounterSums {
    by_vertex: Vec<Counters>,
    of_dag: Counters,
}

impl CounterSums {
    pub fn add(&mut self, vertex: u32, user_counters: &Counters) {
        if !user_counters.is_empty() {
            let vertex = vertex as usize;
            while self.by_vertex.len() <= vertex {
                self.by_vertex.push(Counters::default());
            }
            self.by_vertex[vertex].merge(user_counters);
            self.of_dag.merge(user_counters);
        }
    }

    pub fn vertex_is_over_limit(&self, vertex: u32) -> bool {
        self.by_vertex.get(vertex as usize).is_some_and(|sum| sum.check_limits(0).is_err())
    }

    pub fn dag_is_over_limit(&self) -> bool {
        self.of_dag.check_limits(0).is_err()
    }
}
