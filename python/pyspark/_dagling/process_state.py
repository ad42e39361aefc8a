"""The state that each operating system process has its own copy of.

A script and each of its workers are separate processes on a cluster. Here they share one
interpreter, which switches between their states.
"""

from __future__ import annotations

import csv
import logging
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

from .library import is_library_module
from .module_patches import Patches, apply_patches, remove_patches

_environ: Any = os.environ
_getcwd, _chdir, _umask = os.getcwd, os.chdir, os.umask
# The names in `sys.modules` that every process shares.
_library_module_names: set[str] = set()
# Library modules that keep settings in private objects, and that can be imported repeatedly.
_PER_PROCESS_MODULES = ("__main__", "calendar", "mimetypes")


@dataclass
class ProcessState:
    # A value for each key of `_SETTINGS`.
    settings: dict[str, Any]
    # The user's modules, and `_PER_PROCESS_MODULES`.
    modules: dict[str, ModuleType]
    patches: Patches


def switch_process(target: ProcessState) -> ProcessState:
    """Makes `target` the interpreter's state, and returns the state that it replaces."""
    patches = remove_patches()
    previous = ProcessState(get_settings(), _remove_user_modules(), patches)
    for name, value in target.settings.items():
        if value != previous.settings[name]:
            _SETTINGS[name].set(value)
    sys.modules.update(target.modules)
    apply_patches(target.patches)
    return previous


def get_settings() -> dict[str, Any]:
    return {name: setting.get() for name, setting in _SETTINGS.items()}


def _remove_user_modules() -> dict[str, ModuleType]:
    modules = {}
    for name in sys.modules.keys() - _library_module_names:
        if name not in _PER_PROCESS_MODULES and is_library_module(sys.modules[name]):
            _library_module_names.add(name)
        else:
            modules[name] = sys.modules.pop(name)
    return modules


def _get_working_directory() -> str | None:
    """Returns `None` if the directory was deleted."""
    try:
        return _getcwd()
    except FileNotFoundError:
        return None


def _set_working_directory(path: str | None) -> None:
    try:
        _chdir(path or os.sep)
    except FileNotFoundError:
        _chdir(os.sep)


def _get_environment() -> dict[Any, Any]:
    """Returns the variables in their encoded form, as decoding them for each task is slow."""
    return dict(_environ._data)


def _set_environment(encoded: dict[Any, Any]) -> None:
    for name in _environ._data.keys() - encoded.keys():
        del _environ[_environ.decodekey(name)]
    for name, value in encoded.items() - _environ._data.items():
        _environ[_environ.decodekey(name)] = _environ.decodevalue(value)


def encode_environment(variables: dict[str, str]) -> dict[Any, Any]:
    """Returns `variables` in the form of the `environment` setting."""
    return {
        _environ.encodekey(name): _environ.encodevalue(text) for name, text in variables.items()
    }


def _get_umask() -> int:
    mask = _umask(0o077)
    _umask(mask)
    return mask


def _list_loggers() -> list[logging.Logger]:
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    return [logger for logger in loggers if isinstance(logger, logging.Logger)]


_DEFAULT_LOGGER_CONFIG = (logging.NOTSET, True, False, (), ())


def _get_logging_config() -> tuple[int, dict[logging.Logger, Any]]:
    configs = {}
    for each in _list_loggers():
        config = (each.level, each.propagate, each.disabled, (*each.handlers,), (*each.filters,))
        if config != _DEFAULT_LOGGER_CONFIG:
            configs[each] = config
    return logging.root.manager.disable, configs


def _set_logging_config(config: tuple[int, dict[logging.Logger, Any]]) -> None:
    disabled_level, configs = config
    for logger in _list_loggers():
        logger.level, logger.propagate, logger.disabled, handlers, filters = configs.get(
            logger, _DEFAULT_LOGGER_CONFIG
        )
        logger.handlers, logger.filters = list(handlers), list(filters)
    # This also clears each logger's cache of enabled levels.
    logging.disable(disabled_level)


def _set_warning_filters(filters: list[Any]) -> None:
    warnings.resetwarnings()
    vars(warnings)["filters"].extend(filters)


def _get_csv_dialects() -> dict[str, Any]:
    return {name: csv.get_dialect(name) for name in csv.list_dialects()}


def _set_csv_dialects(dialects: dict[str, Any]) -> None:
    for name in csv.list_dialects():
        csv.unregister_dialect(name)
    for name, dialect in dialects.items():
        csv.register_dialect(name, dialect)


class _Setting(NamedTuple):
    get: Callable[[], Any]
    set: Callable[[Any], object]


_SETTINGS = {
    "working_directory": _Setting(_get_working_directory, _set_working_directory),
    "environment": _Setting(_get_environment, _set_environment),
    "umask": _Setting(_get_umask, _umask),
    "recursion_limit": _Setting(sys.getrecursionlimit, sys.setrecursionlimit),
    "int_max_str_digits": _Setting(sys.get_int_max_str_digits, sys.set_int_max_str_digits),
    "logging": _Setting(_get_logging_config, _set_logging_config),
    "warning_filters": _Setting(lambda: list(warnings.filters), _set_warning_filters),
    "csv_field_size_limit": _Setting(csv.field_size_limit, csv.field_size_limit),
    "csv_dialects": _Setting(_get_csv_dialects, _set_csv_dialects),
}
