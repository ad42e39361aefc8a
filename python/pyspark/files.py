import os

from ._dagling import state


class SparkFiles:
    """Locates the copies that `addFile` and `addPyFile` made."""

    __module__ = "pyspark.core.files"

    @classmethod
    def get(cls, filename: str) -> str:
        return os.path.join(cls.getRootDirectory(), filename)

    @staticmethod
    def getRootDirectory() -> str:
        context = state.get_application().context
        if context is None:
            raise RuntimeError("SparkFiles needs an active SparkContext")
        return context._shipped_files.get_root_directory()
