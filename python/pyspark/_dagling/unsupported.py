"""Makes each unsupported part of PySpark fail on first use, with an error that names it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

_SCOPE = (
    "dagling runs the RDD API on local files, without DataFrames, SQL, streaming, MLlib or a JVM"
)


class UnsupportedError(NotImplementedError, ImportError):
    def __init__(self, name: str, reason: str = _SCOPE) -> None:
        super().__init__(f"{name} is not supported: {reason}")


def reject_attributes(class_name: str, names: str) -> Callable[[object, str], NoReturn]:
    """Returns a `__getattr__`. It raises `UnsupportedError` for the space-separated `names`,
    which PySpark has, and `AttributeError` for any other."""

    def reject_attribute(instance: object, name: str) -> NoReturn:
        if name in names.split():
            raise UnsupportedError(f"{class_name}.{name}")
        message = f"'{class_name}' object has no attribute '{name}'"
        raise AttributeError(message, name=name, obj=instance)

    return reject_attribute


def reject_module_attributes(module_name: str) -> Callable[[str], NoReturn]:
    """Returns a module's `__getattr__`. Tools probe for private names, so it raises
    `AttributeError` for those."""

    def reject_attribute(name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(f"module '{module_name}' has no attribute '{name}'")
        raise UnsupportedError(f"{module_name}.{name}")

    return reject_attribute


class UnsupportedModuleFinder:
    """The last finder on `sys.meta_path`, so it is called only for modules that do not exist."""

    @staticmethod
    def find_spec(name: str, *_path_and_target: object) -> None:
        if name.startswith(("pyspark.", "py4j.")):
            raise UnsupportedError(name)
