"""Actions that write a directory with one file for each partition."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from .. import narrow_steps, state
from ..batches import encode_records, get_record_count
from ..diagnostics import StepContext
from ..pipeline import Records, Step, create_step
from ..sources import PICKLE_FILE_HEADER, use_launch_directory
from .plan import run_action

if TYPE_CHECKING:
    from ...rdd import RDD


def save_as_text_file(rdd: RDD, path: str, compressionCodecClass: str | None = None) -> None:
    compression = rdd.ctx._hadoop_configuration.get_compression(compressionCodecClass)
    encode_step = create_step(narrow_steps.map_records, _encode_line)
    _save_partitions(rdd, path, compression, encode_step, create_step(_write_lines))


def save_as_pickle_file(rdd: RDD, path: str, batchSize: int = 10) -> None:
    _save_partitions(rdd, path, None, create_step(_write_pickles))


def _save_partitions(rdd: RDD, path: str, compression: str | None, *steps: Step) -> None:
    files = state.get_host().files
    with use_launch_directory():
        output = files.openOutput(os.fspath(path), compression, rdd.ctx._overwrites_output)
    run_action(rdd, *steps, output=output)


def _encode_line(record: Any) -> bytes:
    return record if isinstance(record, bytes) else str(record).encode()


def _write_lines(_context: StepContext, lines: Records) -> tuple[()]:
    contents, line_count, max_bytes = bytearray(), 0, state.get_application().max_bytes
    for line in lines:
        contents += line
        contents += b"\n"
        line_count += 1
        if len(contents) > max_bytes:
            raise MemoryError(
                f"the text of a partition does not fit maxMemoryBytes ({max_bytes} bytes)"
            )
    return _write_part(bytes(contents), line_count)


def _write_pickles(_context: StepContext, records: Records) -> tuple[()]:
    batch = encode_records(records)
    return _write_part(PICKLE_FILE_HEADER + batch, get_record_count(batch))


def _write_part(contents: bytes, record_count: int) -> tuple[()]:
    task = state.get_running_task()
    state.get_host().writePart(task.handle, contents)
    task.saved_record_count = record_count
    return ()
