"""Gives each script the state of a new process."""

from __future__ import annotations

import errno
import gc
import importlib
import io
import linecache
import logging
import os
import posix
import random
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import Any, NoReturn

from .module_patches import apply_patches
from .process_state import ProcessState, get_settings, switch_process

_BUFFERED = frozenset([io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom])


def forbid_shell() -> None:
    """In Node, `os.system` would reach the real disk even from a script that has a scratch copy."""

    def reject_command(command: object) -> NoReturn:
        raise OSError(
            errno.ENOTSUP,
            f"os.system cannot run {command!r}, as a script has no subprocesses here; for files, "
            "use os and shutil, such as shutil.rmtree(directory, ignore_errors=True)",
        )

    vars(os)["system"] = vars(posix)["system"] = reject_command


def forbid_time_zone_change() -> None:
    """Pyodide has no `time.tzset`, and a script that tested for it would get the wrong hours."""

    def reject_change() -> NoReturn:
        raise OSError(
            errno.ENOTSUP, "time.tzset cannot change the time zone here; use zoneinfo.ZoneInfo"
        )

    vars(time)["tzset"] = reject_change


def flush_open_files() -> None:
    """The collector may close a file in a cycle before its buffer, whose text is then lost."""
    for each in gc.get_objects():
        if type(each) in _BUFFERED:
            with suppress(ValueError, OSError):
                each.flush()


@contextmanager
def isolate_script_process(
    main: ModuleType, argv: list[str], line_buffered: bool
) -> Iterator[None]:
    with ExitStack() as streams:

        def open_stream(descriptor: int, mode: str, buffering: int, errors: str = "strict") -> Any:
            file = open(descriptor, mode, buffering, "utf-8", errors, closefd=False)  # noqa: SIM115
            streams.callback(_close_stream, file)
            return file

        attributes = {
            "argv": argv,
            "path": [os.path.dirname(str(main.__file__)), *filter(None, sys.path)],
            "stdin": open_stream(0, "r", -1),
            "stdout": open_stream(1, "w", 1 if line_buffered else 1 << 16),
            "stderr": open_stream(2, "w", 1, "backslashreplace"),
        }
        host_process = switch_process(ProcessState(get_settings(), {"__main__": main}, {}))
        apply_patches(
            host_process.patches | {(sys, name): value for name, value in attributes.items()}
        )
        importlib.invalidate_caches()
        try:
            yield
        finally:
            switch_process(host_process)
            logging.shutdown()
            random.seed()
            linecache.clearcache()


def _close_stream(file: Any) -> None:
    # The script may have detached it, or its reader may have closed the pipe.
    with suppress(ValueError, OSError):
        file.close()
