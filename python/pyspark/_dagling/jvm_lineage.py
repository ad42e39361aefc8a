"""The RDDs that PySpark would create in the JVM, for `id`, `repr` and `toDebugString`.

The engine's graph has a node for each operator. PySpark fuses narrow operators into one PythonRDD,
and adds several RDDs around each shuffle.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from weakref import ref

from ..storagelevel import StorageLevel
from . import state
from .lineage import Node, free_iteratively

# How a PythonRDD serializes its records. A union of RDDs that differ converts each to this.
DEFAULT_SERIALIZER = "auto-batched"
# A shared parent is printed each time it is reached, so the text can grow exponentially.
_MAX_DEBUG_LINES = 100_000


class JvmRdd:
    def __init__(
        self,
        rdd_id: int,
        class_name: str,
        call_site: state.CallSite,
        node: Node,
        parents: Sequence[JvmRdd],
        serializer: Hashable,
    ) -> None:
        self.id = rdd_id
        self.class_name = class_name
        self.call_site = call_site
        # A node of the engine with the same partitions.
        self.node = node
        self.parents = parents
        self.serializer = serializer
        self.name: str | None = None
        self.storage_level = StorageLevel.NONE

    def __str__(self) -> str:
        prefix = f"{self.name} " if self.name else ""
        return f"{prefix}{self.class_name}[{self.id}] at {self.call_site}"

    def __del__(self) -> None:
        references: list[object] = [self.parents]
        self.parents = ()
        free_iteratively(references)

    def format_lineage(self) -> str:
        """Returns Spark's `toDebugString`, which labels every line with this RDD's level."""
        label = "" if self.storage_level == StorageLevel.NONE else self.storage_level
        lines: list[str] = []
        state.get_host().pinLineage(self.node.id)
        # An RDD, the indent of its stage, and the prefix of its stage's lines after the first.
        stack: list[tuple[JvmRdd, str, str | None]] = [(self, "", None)]
        while stack and len(lines) < _MAX_DEBUG_LINES:
            rdd, indent, prefix = stack.pop()
            if prefix is None:
                count = f"({rdd.node.partition_count})"
                lines.append(f"{indent}{count} {rdd} [{label}]")
                indent = " " * len(indent)
                prefix = f"{indent} |{' ' * (len(count) - 1)}"
            else:
                lines.append(f"{prefix}{rdd} [{label}]")
            lines += (f"{prefix}{' ' * (4 + (rdd is self))}{line}" for line in rdd._format_cache())
            if rdd.class_name == "ShuffledRDD":
                stack.append((rdd.parents[0], f"{indent} +-", None))
            else:
                stack += ((parent, indent, prefix) for parent in reversed(rdd.parents))
        return "\n".join([*lines, "(the rest is left out)"] if stack else lines)

    def _format_cache(self) -> list[str]:
        if self.storage_level == StorageLevel.NONE:
            return []
        partition_count, size = state.get_host().getCacheUsage(self.node.id)
        line = f"CachedPartitions: {partition_count}; MemorySize: {size:.1f} B; DiskSize: 0.0 B"
        return [line] if partition_count else []


class JvmLineage:
    """Numbers the JVM RDDs of one SparkContext."""

    def __init__(self) -> None:
        self._next_id = 0
        self._pending_checkpoints: list[tuple[ref[JvmRdd], str]] = []

    def skip_ids(self, count: int) -> None:
        """Accounts for RDDs that an action creates and that no script can reach."""
        self._next_id += count

    def add_rdd(
        self,
        class_name: str,
        node: Node,
        parents: Sequence[JvmRdd] = (),
        serializer: Hashable = DEFAULT_SERIALIZER,
        call_site: state.CallSite | None = None,
    ) -> JvmRdd:
        self._next_id += 1
        return JvmRdd(
            self._next_id - 1, class_name, call_site or node.call_site, node, parents, serializer
        )

    def add_shuffle(self, node: Node, parent: JvmRdd, is_by_key: bool) -> JvmRdd:
        """Adds the RDDs of a `partitionBy`, or else of a `repartition`, and returns the last."""
        map_side = ["PythonRDD", "PairwiseRDD" if is_by_key else "MapPartitionsRDD"]
        reduce_side = ["ShuffledRDD", *([] if is_by_key else ["CoalescedRDD"]), "MapPartitionsRDD"]
        for class_name in map_side:
            parent = self.add_rdd(class_name, parent.node, [parent], call_site=node.call_site)
        for class_name in reduce_side:
            parent = self.add_rdd(class_name, node, [parent], ("shuffled", is_by_key))
        return parent

    def request_checkpoint(self, rdd: JvmRdd, class_name: str) -> None:
        self._pending_checkpoints.append((ref(rdd), class_name))

    def truncate_checkpointed(self) -> None:
        """Replaces the parents of each RDD whose checkpoint the last job wrote."""
        pending, self._pending_checkpoints = self._pending_checkpoints, []
        for reference, class_name in pending:
            if (rdd := reference()) is None:
                continue
            if rdd.node.is_checkpointed:
                rdd.parents = [self.add_rdd(class_name, rdd.node, call_site=state.get_call_site())]
            else:
                self.request_checkpoint(rdd, class_name)
