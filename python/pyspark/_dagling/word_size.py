"""Shows the user's code a 64-bit `sys.maxsize` and `hash()` on a 32-bit interpreter."""

from __future__ import annotations

import builtins
import csv
import itertools
import sys
from types import SimpleNamespace
from typing import Any

from .hash64 import MODULUS, hash_for_caller
from .library import is_library_path

NATIVE_MAXSIZE = sys.maxsize


def emulate_64_bits() -> None:
    _replace_sys_attributes()
    # With these names, it is pickled by reference as the built-in is.
    hash_for_caller.__module__, hash_for_caller.__qualname__ = "builtins", "hash"
    hash_for_caller.__name__ = "hash"
    vars(builtins)["hash"] = hash_for_caller
    _clamp_size_arguments()


def _replace_sys_attributes() -> None:
    """Libraries still get the native values, as they pass `sys.maxsize` to C functions."""
    native_info = sys.hash_info
    fields = {name: getattr(native_info, name) for name in dir(native_info) if name[0] != "_"}
    wide_info = SimpleNamespace(**fields | {"width": 64, "modulus": MODULUS})
    wide_values = {"maxsize": 2**63 - 1, "hash_info": wide_info}
    native_values = {name: vars(sys).pop(name) for name in wide_values}

    def get_attribute(name: str) -> Any:
        if name not in wide_values:
            raise AttributeError(f"module 'sys' has no attribute '{name}'", name=name, obj=sys)
        is_library = is_library_path(sys._getframe(1).f_code.co_filename)
        return (native_values if is_library else wide_values)[name]

    vars(sys)["__getattr__"] = get_attribute


def _clamp_size_arguments() -> None:
    """Scripts pass `sys.maxsize` to these functions to mean "no limit"."""

    def clamp(size: Any) -> Any:
        return min(size, NATIVE_MAXSIZE) if isinstance(size, int) else size

    native_field_size_limit = csv.field_size_limit

    def field_size_limit(*new_limit: int) -> int:
        return native_field_size_limit(*map(clamp, new_limit))

    class islice(itertools.islice):  # type: ignore[type-arg]
        def __new__(cls, iterable: Any, *bounds: Any) -> islice:
            return super().__new__(cls, iterable, *map(clamp, bounds))

    for module, replacement in ((csv, field_size_limit), (itertools, islice)):
        replacement.__module__, replacement.__qualname__ = module.__name__, replacement.__name__
        vars(module)[replacement.__name__] = replacement
