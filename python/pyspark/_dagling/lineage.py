"""The Python functions of each node of the lineage. The engine holds the graph."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from . import state
from .pipeline import Pipeline, Records, Step

if TYPE_CHECKING:
    from .host import Host

# Adds a node to the engine's graph, given the ids of its parents, and returns its id.
Register = Callable[["Host", list[int]], int]
# Computes a partition from those of the narrow parents, or from the batches of a shuffle.
Compute = Callable[[list[Records], int], Records]


class Node:
    """It is registered with the engine when its id is first read, so a missing file is reported
    no earlier than in PySpark."""

    def __init__(
        self,
        call_site: state.CallSite,
        parents: Sequence[Node],
        register: Register,
        compute: Compute | None,
        *,
        depth: int = 1,
        map_side: Pipeline | None = None,
    ) -> None:
        self._application = state.get_application()
        self._id: int | None = None
        self._register = register
        self.call_site = call_site
        self.parents = parents
        # None for a display node, whose operator is fused into a descendant's `compute`.
        self.compute = compute
        # The number of generators that `compute` nests.
        self.depth = depth
        # For a node that reads a shuffle, the last steps of the tasks that write it.
        self.map_side = map_side
        self.name: str | None = None
        self.is_cached = False
        self.is_checkpoint_requested = False
        self.is_checkpointed = False

    @property
    def id(self) -> int:
        # This is iterative, as a lineage can be thousands of nodes deep.
        pending = [self]
        while self._id is None:
            node = pending[-1]
            unregistered = [parent for parent in node.parents if parent._id is None]
            if unregistered:
                pending += reversed(unregistered)
            elif pending.pop()._id is None:
                node._add_to_graph()
        return self._id

    def _add_to_graph(self) -> None:
        parent_ids = [parent.id for parent in self.parents]
        self._id = self._register(self._application.get_host_at(self.call_site), parent_ids)
        self._application.nodes[self._id] = self
        if self.name or self.is_cached or self.is_checkpoint_requested:
            self.sync_options()

    def sync_options(self) -> None:
        """Sends the name, the caching and the checkpoint request to the engine."""
        if self._id is not None:
            self._application.host.configureNode(
                self._id, self.name, self.is_cached, self.is_checkpoint_requested
            )

    @property
    def partition_count(self) -> int:
        return self._application.host.getPartitionCount(self.id)

    def __del__(self) -> None:
        # The collector may run inside a task, so the engine's node is released before the next job.
        if self._id is not None:
            self._application.collected_node_ids.append(self._id)
        references: list[object] = [self.parents, self.compute]
        self.parents, self.compute = (), None
        free_iteratively(references)


_free_queue: deque[list[object]] = deque()


def free_iteratively(references: list[object]) -> None:
    """Clears `references` in a loop, as freeing a long lineage by recursion overflows the stack."""
    _free_queue.append(references)
    if len(_free_queue) == 1:
        while _free_queue:
            _free_queue[0].clear()
            _free_queue.popleft()


def register_one_to_one(host: Host, parent_ids: list[int]) -> int:
    return host.addOneToOne(*parent_ids)


def add_display_nodes(node: Node, steps: Sequence[Step], excluded: state.CallSite) -> Node:
    """Adds a node for each operator of `steps` but `excluded`, so that its stage lists it."""
    for step in steps:
        if step.call_site is not excluded and step.call_site is not node.call_site:
            node = Node(step.call_site, [node], register_one_to_one, None)
    return node


def create_pipeline_node(base: Node, steps: Sequence[Step]) -> Node:
    """Returns a node that applies `steps` to the records of `base`."""
    pipeline, call_site = Pipeline(steps), steps[-1].call_site
    return Node(
        call_site,
        [add_display_nodes(base, steps, excluded=call_site)],
        register_one_to_one,
        lambda inputs, partition: pipeline(inputs[0], partition),
        depth=pipeline.length,
    )


def create_union_node(parents: Sequence[Node], compute: Compute, depth: int) -> Node:
    """Returns a node with the partitions of each parent in turn.

    Python decides when a union is partitioner-aware, so a display node hides the engine's
    partitioner of each shuffled parent.
    """
    call_site = state.get_call_site()
    unpartitioned = [
        Node(call_site, [node], register_one_to_one, None) if node.map_side else node
        for node in parents
    ]
    return Node(call_site, unpartitioned, _register_union, compute, depth=depth)


def _register_union(host: Host, parent_ids: list[int]) -> int:
    # A later shuffle sums the parents' partition counts, and another sum would reorder its rows.
    for parent_id in parent_ids:
        host.pinPartitionCount(parent_id)
    return host.addUnion(*parent_ids)
