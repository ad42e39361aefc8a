"""Records which operator the user's code called, and from which line."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from py4j.protocol import Py4JJavaError

from . import state
from .diagnostics import get_engine_error_code

P = ParamSpec("P")
R = TypeVar("R")


def operator(method: Callable[P, R], name: str | None = None) -> Callable[P, R]:
    """Wraps a public method. The outermost wrapped call sets the application's call site, and
    converts an error of the engine to a `Py4JJavaError`. `name` defaults to the method's."""
    operator_name = name or method.__name__

    @wraps(method)
    def call_operator(*args: P.args, **options: P.kwargs) -> R:
        if state.task is not None:
            raise RuntimeError(state.DRIVER_ONLY_MESSAGE)
        application = state.get_application()
        if application.call_site is not None:
            return method(*args, **options)
        caller = sys._getframe(1)
        file_name = os.path.basename(caller.f_code.co_filename)
        application.call_site = state.CallSite(operator_name, file_name, caller.f_lineno)
        try:
            return method(*args, **options)
        except Exception as error:
            if get_engine_error_code(error) is None:
                raise
            raise Py4JJavaError(getattr(error, "message", error)) from None
        finally:
            application.call_site = None

    return call_operator
