"""Formats exceptions with the user's stack frames, and without this package's."""

from __future__ import annotations

import re
import reprlib
import sys
from traceback import TracebackException
from typing import NamedTuple

from .library import PACKAGE_DIRECTORIES
from .state import CallSite

# The attribute of an exception that holds the operator, partition and record that raised it.
_CONTEXT_ATTRIBUTE = "_dagling_context"

_short_repr = reprlib.Repr()
_short_repr.maxstring = _short_repr.maxother = _short_repr.maxlong = 120
_short_repr.maxtuple = _short_repr.maxlist = _short_repr.maxdict = _short_repr.maxset = 12


def format_preview(record: object) -> str:
    """Returns a truncated `repr`. It does not raise, even if `record.__repr__` does."""
    return _short_repr.repr(record)


class StepContext(NamedTuple):
    """The call site and the partition of a running step."""

    call_site: CallSite
    partition: int

    def add_to_error(self, error: Exception, *record: object, label: str = "on record") -> None:
        """Attaches this context and the optional `record` to `error`, unless it has a context."""
        if _get_error_context(error) is None:
            detail = f" {label} {format_preview(record[0])}" if record else ""
            vars(error)[_CONTEXT_ATTRIBUTE] = f"{self}{detail}"

    def __str__(self) -> str:
        return f"{self.call_site} failed in partition {self.partition}"


def get_engine_error_code(error: BaseException) -> str | None:
    """Returns the code of a `DaglingError`, and `None` for any other exception."""
    return getattr(error, "code", None) if type(error).__name__ == "JsException" else None


def _get_error_context(error: BaseException) -> str | None:
    original = _unwrap_stop_iteration(error)
    return vars(original).get(_CONTEXT_ATTRIBUTE) or vars(error).get(_CONTEXT_ATTRIBUTE)


def _unwrap_stop_iteration(error: BaseException) -> BaseException:
    """A generator converts a StopIteration from the user's function to a RuntimeError."""
    cause = error.__cause__
    return cause if type(error) is RuntimeError and isinstance(cause, StopIteration) else error


def format_traceback(error: BaseException) -> str:
    report = TracebackException.from_exception(error)
    pending = [report]
    while pending:
        part = pending.pop()
        part.stack[:] = [
            frame for frame in part.stack if not frame.filename.startswith(PACKAGE_DIRECTORIES)
        ]
        pending += filter(None, [part.__cause__, part.__context__])
        pending += getattr(part, "exceptions", None) or []
    text = "".join(report.format()).rstrip()
    return text + _get_wasm_advice(error) if sys.platform == "emscripten" else text


def _get_wasm_advice(error: BaseException) -> str:
    if isinstance(error, MemoryError) and not error.args:
        return ": Python's heap is limited to 2 GiB in WebAssembly"
    if isinstance(error, OverflowError) and re.search(r"ssize_t|C long|index-sized", str(error)):
        return (
            "\nIn WebAssembly, a built-in takes sizes up to 2**31 - 1, although sys.maxsize has "
            "its 64-bit value. Use 2**31 - 1 in place of sys.maxsize here."
        )
    return ""


def format_task_error(error: BaseException, default_context: StepContext) -> str:
    context = _get_error_context(error) or default_context
    if get_engine_error_code(error):
        return f"{context}: {getattr(error, 'message', error)}"
    traceback = format_traceback(_unwrap_stop_iteration(error))
    return f"{context}:\n{traceback}{_get_worker_advice(error)}"


def _get_worker_advice(error: BaseException) -> str:
    """Explains the errors that come from a worker being a separate process."""
    if isinstance(error, ModuleNotFoundError):
        return (
            "\nA task does not have the driver's sys.path. Put your module beside the script, or "
            "ship it with sc.addPyFile."
        )
    if isinstance(error, AttributeError) and "'__main__'" in str(error):
        return (
            "\nA task's __main__ is not the script. A broadcast object's class, or a function "
            "under lru_cache, is pickled by name, so define it in a module that you import."
        )
    return ""
