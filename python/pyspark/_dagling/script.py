"""Runs a script as `python job.py` would, and then resets the interpreter for the next one."""

from __future__ import annotations

import atexit
import contextvars
import gc
import linecache
import os
import sys
from collections.abc import Iterable
from importlib.util import decode_source
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from . import state
from .diagnostics import format_traceback
from .host import MemberCache
from .module_patches import start_tracking
from .script_process import (
    flush_open_files,
    forbid_shell,
    forbid_time_zone_change,
    isolate_script_process,
)
from .unsupported import UnsupportedModuleFinder
from .word_size import emulate_64_bits

if TYPE_CHECKING:
    from .host import Buffer, Host

# Jobs make millions of tuples and no cycles, so at the default threshold they spend most of
# their time in the collector.
_ALLOCATIONS_PER_COLLECTION = 2_000_000


def prepare_interpreter() -> None:
    sys.meta_path.append(UnsupportedModuleFinder)
    forbid_shell()
    forbid_time_zone_change()
    emulate_64_bits()
    start_tracking()
    atexit._clear()
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)


def run_script(
    host: Host, source: Buffer, path: str, args: Iterable[str], line_buffered: bool
) -> tuple[int, str | None]:
    """Returns the exit code, and the traceback or message that Python would print on exit."""
    main = ModuleType("__main__")
    main.__file__ = os.path.abspath(path)
    with isolate_script_process(main, [path, *args], line_buffered):
        application = state.application = state.Application(cast("Host", MemberCache(host)))
        try:
            # A new context has none of an earlier script's settings, such as `decimal`'s.
            outcome = contextvars.Context().run(
                _execute_source, source.to_bytes(), path, vars(main)
            )
        finally:
            atexit._run_exitfuncs()
            # This closes the files that the script left open.
            vars(main).clear()
            flush_open_files()
            if application.context is not None:
                application.context.stop()
            state.application = None
    gc.collect()
    for node in [*application.collected_node_ids, *application.nodes]:
        host.releaseNode(node)
    return outcome


def _execute_source(source: bytes, path: str, namespace: dict[str, Any]) -> tuple[int, str | None]:
    try:
        code = compile(source, path, "exec", dont_inherit=True)
        # Tracebacks quote the script even if it is in no file.
        linecache.cache[path] = (len(source), None, decode_source(source).splitlines(True), path)
        exec(code, namespace)
    except SystemExit as exit_request:
        if exit_request.code is None or isinstance(exit_request.code, int):
            return int(exit_request.code or 0), None
        return 1, str(exit_request.code)
    except BaseException as error:
        return 1, format_traceback(error)
    return 0, None
