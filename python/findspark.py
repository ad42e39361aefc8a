"""Scripts call findspark to put PySpark on the path. Here it is there already."""

import os


def init(*_args: object, **_options: object) -> None:
    pass


def find() -> str:
    return os.path.dirname(__file__)
