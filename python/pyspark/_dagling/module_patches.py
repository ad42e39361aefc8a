"""Finds and undoes assignments to the public attributes of library modules.

A library module is imported once and shared, so `math.pi = 3` or a mock on the driver would
otherwise reach the tasks. Only the modules that the user's code imports are compared.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

from .library import is_library_module, is_library_path

# The value of each patched attribute, by its module and its name.
Patches = dict[tuple[ModuleType, str], Any]

_DELETED = object()
_original_import = builtins.__import__
# The attributes of each tracked module without any patch.
_baselines: dict[ModuleType, dict[str, Any]] = {}
# The keys of the patches that were applied last.
_applied_keys: list[tuple[ModuleType, str]] = []


def start_tracking() -> None:
    """Tracks `sys`, `builtins`, and each library module that the user's code imports later."""
    vars(builtins)["__import__"] = _import_and_track
    _track_module("sys")
    _track_module("builtins")


def _import_and_track(
    name: str,
    globals: Mapping[str, Any] | None = None,
    locals: Mapping[str, Any] | None = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> ModuleType:
    module = _original_import(name, globals, locals, fromlist or (), level)
    if level == 0 and globals and not is_library_path(str(globals.get("__file__"))):
        _track_module(name.partition(".")[0])
        _track_module(name)
        for member in fromlist or ():
            _track_module(f"{name}.{member}")
    return module


def _track_module(name: str) -> None:
    module = sys.modules.get(name)
    if type(module) is ModuleType and module not in _baselines and is_library_module(module):
        _baselines[module] = dict(vars(module))


def remove_patches() -> Patches:
    """Restores every tracked module to its baseline, and returns what was changed."""
    patches: Patches = {}

    def remove_patch(module: ModuleType, name: str) -> None:
        patches[module, name] = vars(module).get(name, _DELETED)
        _set_attribute(module, name, _baselines[module].get(name, _DELETED))

    # With the known patches removed, one comparison shows that a module has no others.
    while _applied_keys:
        remove_patch(*_applied_keys.pop())
    for module, baseline in _baselines.items():
        if not _are_equal(vars(module), baseline):
            for name in _list_patched_names(vars(module), baseline):
                remove_patch(module, name)
            _baselines[module] = vars(module).copy()
    return patches


def _are_equal(attributes: dict[str, Any], baseline: dict[str, Any]) -> bool:
    try:
        return attributes == baseline
    except Exception:
        # Only a replaced value is compared with `==`, which an array does not support.
        return False


def _list_patched_names(attributes: dict[str, Any], baseline: dict[str, Any]) -> list[str]:
    return [
        name
        for name in attributes.keys() | baseline.keys()
        if not name.startswith("_")
        and attributes.get(name, _DELETED) is not baseline.get(name, _DELETED)
        # Importing a submodule adds it to its package, which is not a patch.
        and (name in baseline or not isinstance(attributes[name], ModuleType))
    ]


def apply_patches(patches: Patches) -> None:
    _applied_keys[:] = patches
    for (module, name), value in patches.items():
        _set_attribute(module, name, value)


def _set_attribute(module: ModuleType, name: str, value: Any) -> None:
    if value is _DELETED:
        vars(module).pop(name, None)
    else:
        vars(module)[name] = value
