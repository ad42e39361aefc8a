"""One attempt of a task, which runs the steps that the engine planned for it."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from . import state
from .batches import decode_batches, decode_records, encode_records
from .diagnostics import format_preview
from .host import decode_uint32_array
from .pipeline import MAX_GENERATOR_DEPTH, Records
from .shuffle_steps import Columns, PartitionedBatches

if TYPE_CHECKING:
    from ..accumulators import Accumulator

_COMPUTE, _LOAD = 0, 1
# A step is encoded as its kind, its node's id, its partition and its number of inputs.
_FIELDS_PER_STEP = 4


class Task:
    def __init__(self, handle: int, partition: int) -> None:
        self.handle = handle
        self.partition = partition
        # The attempt's own accumulators and broadcast values, by id.
        self.accumulators: dict[int, Accumulator[Any]] = {}
        self.broadcasts: dict[int, Any] = {}
        # None if the attempt has read no source.
        self.source_record_count: int | None = None
        self.saved_record_count = 0
        self._host = state.get_host()
        # The number of input records, and of output records, that may still be sampled.
        self._remaining_samples = [state.get_application().max_sampled_records] * 2

    def sample_records(self, records: Iterable[Any], *, is_output: bool) -> None:
        """Sends previews of the first records to the engine, up to the `sampleRecords` option."""
        for record in islice(records, self._remaining_samples[is_output]):
            self._remaining_samples[is_output] -= 1
            self._host.addSample(self.handle, is_output, format_preview(record))

    def sample_lazily(self, records: Records, *, is_output: bool) -> Records:
        """Returns an iterator over `records` that samples the first ones as they are read."""

        def sample_prefix() -> Records:
            for record in islice(records, self._remaining_samples[is_output]):
                self.sample_records([record], is_output=is_output)
                yield record

        return chain(sample_prefix(), records) if self._remaining_samples[is_output] else records

    def count_source_records(self, record_count: int) -> None:
        self.source_record_count = (self.source_record_count or 0) + record_count

    def evaluate_steps(self, steps: list[int]) -> Records:
        """Runs the engine's stack machine, and returns the partition on top of the stack."""
        nodes = state.get_application().nodes
        # Each partition, with the number of generators that it nests.
        stack: list[tuple[Records, int]] = []
        for step_index, start in enumerate(range(0, len(steps), _FIELDS_PER_STEP)):
            kind, node_id, partition, input_count = steps[start : start + _FIELDS_PER_STEP]
            depth = 1
            if kind == _COMPUTE:
                node = nodes[node_id]
                if node.compute is None:
                    continue
                parents = stack[len(stack) - input_count :]
                del stack[len(stack) - input_count :]
                depth = node.depth + max((parent_depth for _, parent_depth in parents), default=0)
                if node.map_side:
                    records = node.compute([self._fetch_shuffle(step_index)], partition)
                else:
                    records = node.compute([parent for parent, _ in parents], partition)
            elif kind == _LOAD:
                cached = decode_records(self._host.readBatches(self.handle, step_index).to_bytes())
                records = self.sample_lazily(cached, is_output=False)
            else:
                batch = encode_records(stack.pop()[0])
                self._host.saveBatch(self.handle, step_index, batch)
                records = decode_records(batch)
            is_too_deep = depth >= MAX_GENERATOR_DEPTH
            stack.append((iter(list(records)), 1) if is_too_deep else (records, depth))
        return stack.pop()[0]

    def _fetch_shuffle(self, step_index: int) -> Iterator[Any]:
        host = self._host
        batches = decode_batches(host.readBatches(self.handle, step_index).to_bytes())
        if host.perturbsOrder and host.permuteValues(self.handle, step_index, []) is not None:
            batches = self._permute_values(step_index, list(batches))
        for batch in batches:
            is_round_robin = isinstance(batch, list)
            records = batch if is_round_robin else zip(*batch[1:], strict=True)
            self.sample_records(records, is_output=False)
            yield batch

    def _permute_values(self, step_index: int, batches: list[Columns]) -> Iterator[Columns]:
        """For a sweep, reorders the values of each key, and leaves the key columns unchanged."""
        key_ids: dict[Any, int] = {}
        row_key_ids = [
            key_ids.setdefault((input_index, key), len(key_ids))
            for input_index, keys, _ in batches
            for key in keys
        ]
        permutation = self._host.permuteValues(self.handle, step_index, row_key_ids)
        assert permutation is not None, "the sweep perturbs this step"
        values = [value for _, _, column in batches for value in column]
        permuted = map(values.__getitem__, decode_uint32_array(permutation))
        return ((index, keys, list(islice(permuted, len(keys)))) for index, keys, _ in batches)

    def write_shuffle(self, output: Iterable[PartitionedBatches]) -> None:
        # One call writes many batches, as a call to the host costs more than a small batch does.
        for partitions, batches in output:
            message = struct.pack(f"<{len(partitions)}I", *partitions) + batches
            self._host.writeBatches(self.handle, len(partitions), message)
