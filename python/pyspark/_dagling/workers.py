"""The Python workers of one SparkContext: a process state for each container."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING, Any

from . import state
from .process_state import ProcessState, encode_environment, switch_process

if TYPE_CHECKING:
    from .shipped_files import ShippedFiles

# Garbage that survived a task is in the old generation, which is collected after this many jobs.
_JOBS_PER_FULL_COLLECTION = 64


class WorkerPool:
    """As in PySpark, a worker keeps its imported modules from one task to the next."""

    def __init__(
        self, environment: dict[str, str], shipped_files: ShippedFiles, reuses_workers: bool
    ) -> None:
        application = state.get_application()
        launch_settings = application.get_launch_settings()
        self._settings = {
            **application.initial_settings,
            "working_directory": launch_settings["working_directory"],
            "environment": launch_settings["environment"] | encode_environment(environment),
        }
        self._import_paths = [
            launch_settings["working_directory"],
            *filter(None, environment.get("PYTHONPATH", "").split(os.pathsep)),
            *application.initial_import_paths,
        ]
        self._shipped_files = shipped_files
        self._max_workers = application.host.maxContainers if reuses_workers else 0
        # The workers that are not running, by container, least recently used first.
        self._idle_workers: dict[int, ProcessState] = {}
        self._driver: ProcessState | None = None
        self._active_container: int | None = None
        self._job_count = 0

    @contextmanager
    def run_job(self) -> Iterator[None]:
        """Restores the driver's state when the job ends. No Python code runs between tasks."""
        sys.stdout.flush()
        # As in a PySpark worker, what a task writes to file descriptor 1 goes to stderr.
        stdout_descriptor = os.dup(1)
        os.dup2(2, 1)
        try:
            yield
        finally:
            os.dup2(stdout_descriptor, 1)
            os.close(stdout_descriptor)
            if self._driver is not None:
                self._switch_to(self._driver, None)
                self._driver = None
            self._job_count += 1
            if self._job_count % _JOBS_PER_FULL_COLLECTION == 0:
                gc.collect()

    @contextmanager
    def run_task(self, container: int) -> Iterator[None]:
        """Runs the block in the worker of `container`, and then frees the task's copies."""
        if container != self._active_container or self._max_workers == 0:
            worker = self._idle_workers.pop(container, None) or self._create_worker()
            self._switch_to(worker, container)
        self._shipped_files.extend_import_path()
        streams = (sys.stdout, sys.stderr)
        collection_count = _count_collections()
        try:
            yield
        finally:
            for stream in streams:
                _end_line(stream)
            # A function and its globals are a cycle, which reference counting does not free. It
            # is still in the young generation unless the collector ran during the task.
            gc.collect(0 if _count_collections() == collection_count else 2)

    def stop(self) -> None:
        self._idle_workers.clear()

    def _switch_to(self, target: ProcessState, container: int | None) -> None:
        previous = switch_process(target)
        if self._active_container is None:
            self._driver = previous
        else:
            self._idle_workers[self._active_container] = previous
        self._active_container = container
        # Any more belong to containers that have stopped.
        if len(self._idle_workers) > self._max_workers:
            del self._idle_workers[next(iter(self._idle_workers))]

    def _create_worker(self) -> ProcessState:
        attributes = {
            "argv": ["pyspark.worker"],
            "path": list(self._import_paths),
            "stdin": io.TextIOWrapper(io.BytesIO(), "utf-8"),
            "stdout": _open_task_log(),
            "stderr": _open_task_log(),
        }
        patches = {(sys, name): value for name, value in attributes.items()}
        return ProcessState(self._settings, {"__main__": ModuleType("__main__")}, patches)


def _count_collections() -> int:
    return sum(generation["collections"] for generation in gc.get_stats())


class _TaskLog(io.RawIOBase):
    """A worker's stdout or stderr. It writes to stderr, and to the running attempt's log."""

    def __init__(self) -> None:
        self._partial_line = bytearray()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 2

    def write(self, data: Any) -> int:
        data = bytes(data)
        os.write(2, data)
        *line_ends, rest = data.split(b"\n")
        for line_end in line_ends:
            line = (self._partial_line + line_end).decode(errors="replace")
            self._partial_line.clear()
            if state.task is not None:
                state.get_host().addLogLine(state.task.handle, line)
        self._partial_line += rest
        return len(data)

    def end_line(self) -> None:
        if self._partial_line:
            self.write(b"\n")


def _open_task_log() -> io.TextIOWrapper:
    log: Any = _TaskLog()
    return io.TextIOWrapper(log, "utf-8", "backslashreplace", write_through=True)


def _end_line(stream: object) -> None:
    log = getattr(stream, "buffer", None)
    if isinstance(log, _TaskLog):
        log.end_line()
