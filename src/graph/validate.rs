//! Checks a spec, finding every problem in one pass, and puts its vertices in topological order.

use super::{
    DEFAULT_CONTAINER_GROUP, DagSpec, EdgeInfo, EdgeSpec, Graph, MAX_EDGES, MAX_TASKS,
    MAX_VERTICES, Movement, VertexInfo, unknown_vertex,
};
use crate::Decimal;
use crate::collect::CollectVec;
use crate::{HashMap, error::suggest};
use dagling_kernel::sort::order_by;
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use std::collections::VecDeque;
use std::rc::Rc;

/// A valid DAG, and for each of its parts the index of the declaration that it came from.
pub(crate) struct Checked {
    pub graph: Graph,
    pub vertex_specs: Vec<usize>,
    /// An edge from a group became one edge for each member.
    pub edge_specs: Vec<usize>,
}

pub(crate) fn validate(spec: &DagSpec) -> Result<Checked, Vec<String>> {
    if spec.vertices.len() > MAX_VERTICES {
        return Err(vec![format!("the DAG has more than the limit of {MAX_VERTICES} vertices")]);
    }
    let mut check =
        Check { spec, names: HashMap::default(), graph: DiGraph::new(), problems: Vec::new() };
    check.vertices();
    check.groups();
    check.edges();
    let order = check.order();
    check.parallelism(&order);
    check.auto_parallelism();
    for name in &spec.breakpoints {
        check.vertex_named(name, format_args!("breakpoints"));
    }
    if check.problems.is_empty() { Ok(check.finish(order)) } else { Err(check.problems) }
}

struct Check<'a> {
    spec: &'a DagSpec,
    names: HashMap<&'a str, Named>,
    /// Nodes are in the order of the spec; an edge's weight is its index in the spec.
    graph: DiGraph<Tasks, usize>,
    problems: Vec<String>,
}

#[derive(Clone, Copy)]
enum Named {
    Vertex(NodeIndex),
    Group(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Tasks {
    Known(u32),
    Omitted,
    /// Already reported, so nothing that follows from it is.
    Invalid,
}

macro_rules! problem {
    ($check:expr, $($arg:tt)*) => { $check.problems.push(format!($($arg)*)) };
}

impl<'a> Check<'a> {
    fn name(&self, node: NodeIndex) -> &'a str {
        &self.spec.vertices[node.index()].name
    }

    fn vertices(&mut self) {
        if self.spec.vertices.is_empty() && !self.spec.unread.vertices {
            problem!(self, "the DAG has no vertices; add at least one");
        }
        for (index, vertex) in self.spec.vertices.iter().enumerate() {
            let name = &vertex.name;
            let tasks = match vertex.parallelism {
                // Tez spells "omitted" as -1.
                None | Some(-1.0) => Tasks::Omitted,
                Some(count) if count > MAX_TASKS as f64 => {
                    problem!(
                        self,
                        "vertex \"{name}\" has parallelism {}; the limit is {MAX_TASKS} tasks",
                        Decimal(count)
                    );
                    Tasks::Invalid
                }
                Some(count) if f64::from(count as u32) == count => Tasks::Known(count as u32),
                Some(count) => {
                    problem!(
                        self,
                        "vertex \"{name}\" has parallelism {}; use a whole number, 0 or more",
                        Decimal(count)
                    );
                    Tasks::Invalid
                }
            };
            let node = self.graph.add_node(tasks);
            if name.trim().is_empty() {
                problem!(self, "vertices[{index}] has a blank name");
            } else if self.names.insert(name, Named::Vertex(node)).is_some() {
                problem!(self, "vertex \"{name}\" is a duplicate: that name is already defined");
            }
            if let Some(percent) =
                vertex.max_failed_percent.filter(|percent| !(0.0..=100.0).contains(percent))
            {
                problem!(
                    self,
                    "vertex \"{name}\" has maxFailedPercent {}; use 0 to 100",
                    Decimal(percent)
                );
            }
        }
    }

    fn vertex_named(&mut self, name: &str, user: std::fmt::Arguments) -> Option<NodeIndex> {
        match self.names.get(name) {
            Some(&Named::Vertex(node)) => return Some(node),
            Some(Named::Group(_)) => problem!(
                self,
                "{user}: \"{name}\" is a group, which can only be an edge's \"from\""
            ),
            None => problem!(
                self,
                "{user}: {}",
                unknown_vertex(name, self.spec.vertices.iter().map(|vertex| &*vertex.name))
            ),
        }
        None
    }

    fn groups(&mut self) {
        let mut last_group = vec![usize::MAX; self.spec.vertices.len()];
        for (index, group) in self.spec.groups.iter().enumerate() {
            let name = &group.name;
            if group.members.len() < 2 {
                problem!(self, "group \"{name}\" needs at least 2 members");
            }
            for member in &group.members {
                if let Some(node) = self.vertex_named(member, format_args!("group \"{name}\""))
                    && std::mem::replace(&mut last_group[node.index()], index) == index
                {
                    problem!(self, "group \"{name}\" lists \"{member}\" twice");
                }
            }
            if self.names.contains_key(name.as_str()) {
                problem!(
                    self,
                    "group \"{name}\" is a duplicate: a vertex or group already has that name"
                );
            } else {
                self.names.insert(name, Named::Group(index));
            }
        }
    }

    fn producers(&mut self, edge: &EdgeSpec) -> Vec<NodeIndex> {
        let EdgeSpec { from, to, .. } = edge;
        let vertex = |member: &String| match self.names.get(member.as_str()) {
            Some(&Named::Vertex(node)) => Some(node),
            _ => None,
        };
        match self.names.get(from.as_str()) {
            Some(&Named::Vertex(node)) => vec![node],
            Some(&Named::Group(index)) => {
                self.spec.groups[index].members.iter().filter_map(vertex).collect_vec()
            }
            None => {
                let groups = self.spec.groups.iter().map(|group| &*group.name);
                let hint = suggest(
                    from,
                    groups.chain(self.spec.vertices.iter().map(|vertex| &*vertex.name)),
                );
                problem!(self, "edge \"{from}\" -> \"{to}\": unknown vertex \"{from}\"{hint}");
                Vec::new()
            }
        }
    }

    fn edges(&mut self) {
        let mut joined = HashMap::default();
        let mut expanded = 0;
        for (index, edge) in self.spec.edges.iter().enumerate() {
            let EdgeSpec { from, to, .. } = edge;
            for problem in setting_problems(edge) {
                problem!(self, "edge \"{from}\" -> \"{to}\" is {} and {problem}", edge.movement);
            }
            let producers = self.producers(edge);
            expanded += producers.len().max(1);
            if expanded > MAX_EDGES {
                return problem!(self, "the DAG has more than the limit of {MAX_EDGES} edges");
            }
            let Some(consumer) = self.vertex_named(to, format_args!("edge \"{from}\" -> \"{to}\""))
            else {
                continue;
            };
            for producer in producers {
                if joined.insert((producer.index() as u32, consumer.index() as u32), 0u64).is_some()
                {
                    problem!(
                        self,
                        "edge \"{}\" -> \"{to}\" is a duplicate: two vertices can be joined only once",
                        self.name(producer)
                    );
                } else {
                    self.graph.add_edge(producer, consumer, index);
                }
            }
        }
    }

    /// Producers before consumers, as far as cycles allow. Reports one path through each cycle.
    fn order(&mut self) -> Vec<NodeIndex> {
        let components = kosaraju_scc(&self.graph);
        for component in components.iter().rev() {
            if component.len() > 1 || self.graph.contains_edge(component[0], component[0]) {
                let path: Vec<&str> =
                    self.cycle(component).into_iter().map(|node| self.name(node)).collect_vec();
                problem!(self, "the DAG contains a cycle: {}", path.join(" -> "));
            }
        }
        components.into_iter().rev().flatten().collect_vec()
    }

    /// The shortest way from a component's first vertex back to itself.
    fn cycle(&self, component: &[NodeIndex]) -> Vec<NodeIndex> {
        let start = *component.iter().min().expect("components are not empty");
        let mut came_from: HashMap<NodeIndex, Option<NodeIndex>> =
            component.iter().map(|&node| (node, None)).collect();
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for next in self.graph.neighbors(node) {
                if let Some(unseen @ None) = came_from.get_mut(&next) {
                    *unseen = Some(node);
                    queue.push_back(next);
                }
            }
        }
        let mut path = vec![start];
        path.extend(std::iter::successors(came_from[&start], |node| {
            came_from[node].filter(|_| *node != start)
        }));
        path.reverse();
        path
    }

    fn parallelism(&mut self, order: &[NodeIndex]) {
        for name in &self.spec.unread.parts_of {
            if let Some(&Named::Vertex(node)) = self.names.get(name.as_str())
                && self.graph[node] == Tasks::Omitted
            {
                self.graph[node] = Tasks::Invalid;
            }
        }
        for &node in order {
            let name = self.name(node);
            let narrow = self
                .graph
                .edges_directed(node, Incoming)
                .filter(|edge| !self.spec.edges[*edge.weight()].movement.is_wide());
            let producers: Vec<NodeIndex> = narrow.map(|edge| edge.source()).collect_vec();
            for &producer in producers.iter().rev() {
                match (self.graph[producer], self.graph[node]) {
                    (Tasks::Known(from), Tasks::Known(to)) if from != to => problem!(
                        self,
                        "edge \"{}\" -> \"{name}\" is one-to-one but joins {from} tasks to {to}; match the parallelism or use scatter-gather",
                        self.name(producer)
                    ),
                    (Tasks::Known(count), Tasks::Omitted) => self.graph[node] = Tasks::Known(count),
                    _ => {}
                }
            }
            if self.graph[node] == Tasks::Omitted && producers.is_empty() {
                problem!(
                    self,
                    "vertex \"{name}\" has no parallelism, and no one-to-one producer to take it from"
                );
            }
            let source = self.spec.vertices[node.index()].source;
            if self.graph[node] == Tasks::Known(0) && source.is_some_and(|it| it.has_records) {
                problem!(
                    self,
                    "vertex \"{name}\" has parallelism 0, so no task would read its source"
                );
            }
        }
        let total: u64 = self.graph.node_indices().map(|node| u64::from(self.tasks(node))).sum();
        if total > MAX_TASKS {
            problem!(self, "the DAG has {total} tasks; the limit is {MAX_TASKS}");
        }
    }

    fn tasks(&self, node: NodeIndex) -> u32 {
        if let Tasks::Known(count) = self.graph[node] { count } else { 0 }
    }

    fn auto_parallelism(&mut self) {
        for node in self
            .graph
            .node_indices()
            .filter(|node| self.spec.vertices[node.index()].auto_parallelism.is_some())
        {
            let has = |direction, movement| {
                self.graph
                    .edges_directed(node, direction)
                    .any(|edge| self.spec.edges[*edge.weight()].movement == movement)
            };
            let pinned = has(Incoming, Movement::OneToOne)
                || has(Outgoing, Movement::OneToOne)
                || has(Incoming, Movement::Custom);
            if pinned || !has(Incoming, Movement::ScatterGather) {
                problem!(
                    self,
                    "vertex \"{}\" has autoParallelism, which needs a scatter-gather input, no custom input and no one-to-one edge",
                    self.name(node)
                );
            }
        }
    }

    /// Numbers vertices by their distance from a root, and then as they were declared.
    fn finish(self, order: Vec<NodeIndex>) -> Checked {
        let mut depths = vec![0; order.len()];
        for node in order {
            let producers = self.graph.neighbors_directed(node, Incoming);
            depths[node.index()] =
                producers.map(|producer| depths[producer.index()] + 1).max().unwrap_or(0);
        }
        let by_depth = order_by(&mut depths.into_iter());
        let vertex_specs: Vec<usize> =
            by_depth.iter().map(|&declared| declared as usize).collect_vec();
        let mut numbers = vec![0; vertex_specs.len()];
        (0..).zip(&vertex_specs).for_each(|(number, &declared)| numbers[declared] = number);

        let mut breakpoints = vec![false; numbers.len()];
        for name in &self.spec.breakpoints {
            if let Named::Vertex(node) = self.names[name.as_str()] {
                breakpoints[node.index()] = true;
            }
        }
        let vertex = |&declared: &usize| {
            let vertex = &self.spec.vertices[declared];
            let group = vertex.container_group.as_deref().or(self.spec.container_group.as_deref());
            Rc::new(VertexInfo {
                container_group: group.unwrap_or(DEFAULT_CONTAINER_GROUP).into(),
                max_failed_percent: vertex.max_failed_percent.unwrap_or(0.0),
                auto_parallelism: vertex.auto_parallelism,
                commits: vertex.commit.is_some(),
                breakpoint: breakpoints[declared],
                ..VertexInfo::new(vertex.name.clone(), self.tasks(NodeIndex::new(declared)))
            })
        };
        let edges = self.graph.edge_references().map(|edge| {
            let EdgeSpec { movement, ordered, combine, .. } = self.spec.edges[*edge.weight()];
            EdgeInfo {
                from: numbers[edge.source().index()],
                to: numbers[edge.target().index()],
                movement,
                ordered,
                combined: combine.is_some(),
            }
        });
        let graph = Graph {
            vertices: vertex_specs.iter().map(vertex).collect_vec(),
            edges: edges.collect_vec(),
        };
        Checked {
            graph,
            vertex_specs,
            edge_specs: self.graph.edge_weights().copied().collect_vec(),
        }
    }
}

fn setting_problems(edge: &EdgeSpec) -> impl Iterator<Item = &'static str> {
    let custom = edge.movement == Movement::Custom;
    let partitioned = custom || edge.movement == Movement::ScatterGather;
    [
        (
            custom && !matches!(edge.partitions, Some(1..=1_000_000)),
            "needs \"partitions\", from 1 to 1000000",
        ),
        (custom && edge.route.is_none(), "needs a \"route\" function"),
        (
            !custom && edge.partitions.is_some(),
            "cannot take \"partitions\", which is for custom edges",
        ),
        (!custom && edge.route.is_some(), "cannot take \"route\", which is for custom edges"),
        (
            !partitioned && edge.partitioner.is_some(),
            "cannot take a partitioner, as it has one partition",
        ),
    ]
    .into_iter()
    .filter_map(|(applies, problem)| applies.then_some(problem))
}
