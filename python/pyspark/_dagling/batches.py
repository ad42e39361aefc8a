"""The encoding of records for the engine. A batch is a header followed by one or more pickles."""

from __future__ import annotations

import io
import pickle
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NoReturn

from . import state
from .hash64 import native_hash
from .serialization import pickle_by_value

MAX_CHUNK_RECORDS = 1 << 15
# A reader creates, uses and frees this many records while they are still in the CPU cache.
_MAX_FAST_CHUNK_RECORDS = 1 << 10
# The number of records, which is all that the engine reads, and the number of bytes that follow.
_HEADER = struct.Struct("<II")
# Above this average size, a chunk without a memo may be repeating one large object.
_MAX_FAST_BYTES_PER_RECORD = 512


class _FastPathError(Exception):
    pass


class _FastPickler(pickle.Pickler):
    """For immutable built-in values only. It has no memo, which is half of the cost of pickling,
    so an object that is referenced twice becomes two objects."""

    def reducer_override(self, _value: object) -> NoReturn:
        raise _FastPathError


class _BoundedBuffer:
    def __init__(self) -> None:
        self.remaining_bytes = 0
        self.parts: list[bytes] = []

    def write(self, part: bytes) -> None:
        self.remaining_bytes -= len(part)
        if self.remaining_bytes < 0:
            raise _FastPathError
        self.parts.append(part)


class _RecordPickler:
    """Reuse it for many values, as creating a pickler costs more than pickling a few records."""

    def __init__(self) -> None:
        self._buffer = _BoundedBuffer()
        fast_pickler = _FastPickler(self._buffer, pickle.HIGHEST_PROTOCOL)
        fast_pickler.fast = True
        self._fast_pickler: _FastPickler | None = fast_pickler

    def split_into_chunks(self, records: Iterable[Any], size: int) -> Iterator[list[Any]]:
        """Doubles `size` after each chunk. Off the fast path chunks grow larger, as each has its
        own copy of the objects that its records share."""
        remaining = iter(records)
        while True:
            size = min(size, _MAX_FAST_CHUNK_RECORDS if self._fast_pickler else MAX_CHUNK_RECORDS)
            if not (chunk := list(islice(remaining, size))):
                return
            yield chunk
            size *= 2

    def dump(self, value: object, columns: Sequence[list[Any]]) -> bytes:
        """`columns` are the lists of records, or of their fields, that `value` consists of."""
        if self._fast_pickler:
            buffer = self._buffer
            buffer.remaining_bytes = (len(columns[0]) + 64) * _MAX_FAST_BYTES_PER_RECORD
            buffer.parts = []
            try:
                # A built-in value is hashable only if it is immutable throughout. The first
                # record is checked early, to save pickling a batch of lists twice.
                native_hash(columns[-1][0])
                self._fast_pickler.dump(value)
                native_hash(tuple(map(tuple, columns)))
                return b"".join(buffer.parts)
            except Exception:
                # The pickler is in an undefined state, and later values are probably similar.
                self._fast_pickler = None
        return pickle_by_value(value)


def split_into_chunks(records: Iterable[Any], size: int = MAX_CHUNK_RECORDS) -> Iterator[list[Any]]:
    remaining = iter(records)
    while chunk := list(islice(remaining, size)):
        yield chunk


def encode_batches(values: Iterable[tuple[object, Sequence[list[Any]]]]) -> bytes:
    """Concatenates a batch for each value. A value is paired with the columns it consists of."""
    pickler, parts = _RecordPickler(), []
    for value, columns in values:
        pickled = pickler.dump(value, columns)
        parts += [_HEADER.pack(len(columns[0]), len(pickled)), pickled]
    return b"".join(parts)


def encode_records(records: Iterable[Any], first_chunk_size: int = 1) -> bytes:
    """Returns one batch, or raises `MemoryError` once it exceeds the memory budget.

    PySpark also starts with a chunk of one record, which decides what a generator that yields one
    mutable object repeatedly appears to have yielded.
    """
    max_bytes = state.get_application().max_bytes
    pickler, record_count, size, parts = _RecordPickler(), 0, 0, []
    for chunk in pickler.split_into_chunks(records, first_chunk_size):
        parts.append(pickler.dump(chunk, [chunk]))
        record_count, size = record_count + len(chunk), size + len(parts[-1])
        if size > max_bytes:
            raise MemoryError(
                f"a partition of over {record_count} records does not fit maxMemoryBytes "
                f"({max_bytes} bytes)"
            )
    return b"".join([_HEADER.pack(record_count, size), *parts])


def get_record_count(batch: bytes) -> int:
    record_count: int = _HEADER.unpack_from(batch)[0]
    return record_count


def decode_batches(batches: bytes) -> Iterator[Any]:
    """Yields each pickled value or chunk of the concatenated `batches`."""
    file = io.BytesIO(batches)
    while header := file.read(_HEADER.size):
        end = file.tell() + _HEADER.unpack(header)[1]
        while file.tell() < end:
            yield pickle.load(file)


def decode_records(batches: bytes) -> Iterator[Any]:
    return chain.from_iterable(decode_batches(batches))
