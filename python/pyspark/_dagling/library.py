"""Tells the user's code from library code, which the driver and the workers share."""

from __future__ import annotations

import os
from functools import cache
from types import ModuleType

_PACKAGE_ROOT = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
PACKAGE_DIRECTORIES = tuple(
    os.path.join(_PACKAGE_ROOT, name, "") for name in ("pyspark", "py4j", "cloudpickle")
)
_LIBRARY_PREFIXES = (
    "<frozen ",
    os.path.join(os.path.dirname(os.__file__), ""),
    *PACKAGE_DIRECTORIES,
)
_LIBRARY_DIRECTORY_NAMES = {"site-packages", "dist-packages", "lib-dynload"}


@cache
def is_library_path(path: str) -> bool:
    """Returns whether `path` is in the standard library, an installed package or dagling."""
    return path.startswith(_LIBRARY_PREFIXES) or not _LIBRARY_DIRECTORY_NAMES.isdisjoint(
        path.split(os.sep)
    )


def is_library_module(module: ModuleType) -> bool:
    """A module without a location, such as a built-in one, cannot be imported a second time."""
    spec = getattr(module, "__spec__", None)
    if spec is None:
        return True
    locations = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return all(map(is_library_path, locations))
