"""Nodes without parents: collections and files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, chdir
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

from . import state
from .batches import MAX_CHUNK_RECORDS, decode_batches, encode_records
from .diagnostics import StepContext
from .lineage import Node
from .pipeline import CollectionIterator, Records

if TYPE_CHECKING:
    from .host import Host, Split
    from .settings import HadoopConfiguration

# Spark's class for each of the engine's input formats.
SOURCE_CLASSES = {"text": "HadoopRDD", "whole-text": "WholeTextFileRDD", "binary": "BinaryFileRDD"}
PICKLE_FILE_HEADER = b"dagling pickle file 1\n"
# PySpark pickles a list in batches of up to this many records, and slices the batches.
_MAX_BATCH_RECORDS = 1024
_RANGE_BLOCK_RECORDS = 4096
# A task's record counter has 32 bits, so a longer range is counted as it is iterated.
_MAX_COUNTED_RECORDS = 2**31 - 1

# A partition's records, as consecutive sequences.
Blocks = Iterable[Sequence[Any]]


def _create_source(
    class_name: str,
    count_partitions: Callable[[], int],
    read_partition: Callable[[int], Blocks],
    get_range: Callable[[int], range] | None = None,
) -> Node:
    """`get_range` returns a partition as a range, which `mapPartitions` then gets unchanged."""
    call_site = state.get_call_site()

    def read_and_count(partition: int) -> Iterator[Sequence[Any]]:
        task = state.get_running_task()
        task.count_source_records(0)
        try:
            for block in read_partition(partition):
                task.count_source_records(len(block))
                task.sample_records(block, is_output=False)
                yield block
        except Exception as error:
            StepContext(call_site, partition).add_to_error(error)
            raise

    def register(host: Host, _parent_ids: list[int]) -> int:
        return host.addSource(class_name, count_partitions())

    def compute(_inputs: list[Records], partition: int) -> Records:
        blocks = read_and_count(partition)
        if get_range is None or _get_range_length(get_range(partition)) > _MAX_COUNTED_RECORDS:
            return chain.from_iterable(blocks)
        return CollectionIterator.from_blocks(blocks, lambda: _count_range(get_range(partition)))

    return Node(call_site, [], register, compute)


def _count_range(numbers: range) -> range:
    state.get_running_task().count_source_records(_get_range_length(numbers))
    state.get_running_task().sample_records(numbers, is_output=False)
    return numbers


def _get_range_length(numbers: range) -> int:
    """`len` raises OverflowError from 2**31 on wasm32."""
    return max(0, -((numbers.start - numbers.stop) // numbers.step))


def create_empty_source() -> Node:
    return _create_source("EmptyRDD", lambda: 0, lambda _: [])


def _create_sliced_source(
    slice_count: int,
    read_partition: Callable[[int], Blocks],
    get_range: Callable[[int], range] | None = None,
) -> Node:
    host = state.get_host()
    return _create_source(
        "ParallelCollectionRDD",
        lambda: host.perturbPartitionCount(slice_count),
        read_partition,
        get_range,
    )


def _get_slice_offsets(node: Node, length: int) -> list[int]:
    """Returns the start of each partition among `length` items, followed by `length`."""
    host, partitions = state.get_host(), range(node.partition_count)
    return [*(host.getSliceStart(node.id, length, index) for index in partitions), length]


def create_range_source(numbers: range, slice_count: int) -> Node:
    def get_range(partition: int) -> range:
        return numbers[offsets[partition] : offsets[partition + 1]]

    def read_partition(partition: int) -> Blocks:
        records = get_range(partition)
        starts = range(0, _get_range_length(records), _RANGE_BLOCK_RECORDS)
        return (records[start : start + _RANGE_BLOCK_RECORDS] for start in starts)

    node = _create_sliced_source(slice_count, read_partition, get_range)
    offsets = _get_slice_offsets(node, _get_range_length(numbers))
    return node


def get_batch_size(record_count: int, slice_count: int) -> int:
    return max(1, min(record_count // slice_count, _MAX_BATCH_RECORDS))


def create_list_source(records: list[Any], slice_count: int) -> Node:
    batches: list[bytes] = []
    node = _create_sliced_source(slice_count, lambda partition: decode_batches(batches[partition]))
    length = len(records)
    offsets = _get_slice_offsets(node, length)
    # Uneven offsets come from a sweep, and may fall inside one of PySpark's batches.
    if offsets == [length * index // slice_count for index in range(slice_count + 1)]:
        batch_size = get_batch_size(length, slice_count)
        offsets = [each * batch_size for each in _get_slice_offsets(node, -(-length // batch_size))]
    batches += (
        encode_records(records[start:end], MAX_CHUNK_RECORDS) for start, end in pairwise(offsets)
    )
    return node


def create_file_source(
    paths: str,
    input_format: str,
    min_partitions: int,
    configuration: HadoopConfiguration,
    read_split: Callable[[Split, str | None], Blocks],
) -> Node:
    """`read_split` is called with a split and the record delimiter."""
    splits: Sequence[Sequence[Split]] = []
    delimiter: str | None = None

    def plan_partitions(count: int) -> Sequence[Sequence[Split]]:
        with use_launch_directory():
            return state.get_host().files.planPartitions(
                paths, input_format, count, delimiter, configuration.is_recursive()
            )

    def list_splits() -> int:
        nonlocal splits, delimiter
        delimiter = configuration.get_record_delimiter()
        splits = plan_partitions(min_partitions)
        if (count := state.get_host().perturbPartitionCount(len(splits))) != len(splits):
            splits = plan_partitions(count)
        return len(splits)

    def read_partition(index: int) -> Blocks:
        return chain.from_iterable(read_split(split, delimiter) for split in splits[index])

    node = _create_source(SOURCE_CLASSES[input_format], list_splits, read_partition)
    node.name = paths
    return node


def use_launch_directory() -> AbstractContextManager[None]:
    """Spark resolves a relative path in the JVM, which `os.chdir` in the script does not affect."""
    return chdir(state.get_application().get_launch_settings()["working_directory"])


def read_records(split: Split, delimiter: str | None, as_text: bool) -> Blocks:
    separator = delimiter or "\n"
    for block in state.get_host().files.readRecords(split, delimiter):
        records = block.to_bytes()
        yield records.decode().split(separator) if as_text else records.split(separator.encode())


def read_whole_text(split: Split, _delimiter: str | None, as_text: bool) -> Blocks:
    contents, path = state.get_host().files.readWholeText(split).to_bytes(), f"file:{split.path}"
    return [[(path, contents.decode()) if as_text else (path.encode(), contents)]]


def read_binary(split: Split, _delimiter: str | None) -> Blocks:
    return [[(f"file:{split.path}", state.get_host().files.readBinary(split).to_bytes())]]


def read_pickles(split: Split, _delimiter: str | None) -> Blocks:
    contents = state.get_host().files.readBinary(split).to_bytes()
    if not contents.startswith(PICKLE_FILE_HEADER):
        raise ValueError(
            f"{split.path} was not written by this version of dagling's saveAsPickleFile"
        )
    return decode_batches(contents[len(PICKLE_FILE_HEADER) :])
