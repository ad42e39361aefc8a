"""`sc._jvm` and `sc._jsc`, as far as ordinary scripts use them: log4j and Hadoop's settings."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

from py4j.protocol import Py4JJavaError

from .settings import HadoopConfiguration
from .unsupported import UnsupportedError

_LEVELS = ("ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF")


class _JavaObject(SimpleNamespace):
    """A package, class or instance. A member that it was not given fails by name."""

    def __init__(self, name: str, /, **members: object) -> None:
        super().__init__(_name=name, **members)

    def __getattr__(self, member: str) -> NoReturn:
        if member.startswith("_"):
            raise AttributeError(member)
        raise UnsupportedError(f"{self._name}.{member}")


class Log4j:
    """Writes the messages of the script's log4j loggers to stderr."""

    def __init__(self) -> None:
        # The level of each configured logger. The root logger's name is empty.
        self._levels = {"": "WARN"}

    def set_level(self, logger_name: str, level: str) -> None:
        if level.upper() not in _LEVELS:
            raise Py4JJavaError(f"Supplied level {level} did not match one of: {','.join(_LEVELS)}")
        self._levels[logger_name] = level.upper()

    def _log(self, logger_name: str, level: str, message: object) -> None:
        ancestor = logger_name
        while ancestor not in self._levels:
            ancestor = ancestor.rpartition(".")[0]
        if _LEVELS.index(level) >= _LEVELS.index(self._levels[ancestor]):
            print(f"{level} {logger_name or 'root'}: {message}", file=sys.stderr)

    def get_logger(self, name: str = "") -> _JavaObject:
        def create_method(level: str) -> Callable[..., None]:
            return lambda message, *_cause: self._log(name, level, message)

        return _JavaObject(
            "log4j.Logger",
            getName=lambda: name or "root",
            setLevel=lambda level: self.set_level(name, level),
            **{level.lower(): create_method(level) for level in _LEVELS[1:-1]},
        )


def create_jvm_view(log4j: Log4j) -> Any:
    """Returns `sc._jvm`."""
    factory = _JavaObject(
        "log4j.LogManager", getLogger=log4j.get_logger, getRootLogger=log4j.get_logger
    )
    levels = _JavaObject("log4j.Level", toLevel=str.upper, **{level: level for level in _LEVELS})
    package = _JavaObject("log4j", LogManager=factory, Logger=factory, Level=levels)
    prefix = "SparkContext._jvm"
    logging = _JavaObject(f"{prefix}.org.apache.logging", log4j=package)
    apache = _JavaObject(f"{prefix}.org.apache", log4j=package, logging=logging)
    return _JavaObject(prefix, org=_JavaObject(f"{prefix}.org", apache=apache))


def create_java_context(configuration: HadoopConfiguration) -> Any:
    """Returns `sc._jsc`."""
    return _JavaObject("SparkContext._jsc", hadoopConfiguration=lambda: configuration)
