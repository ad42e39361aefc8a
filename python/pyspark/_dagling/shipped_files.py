"""The copies that `addFile` and `addPyFile` make, which the driver and the tasks read."""

from __future__ import annotations

import importlib
import os
import sys

from py4j.protocol import Py4JJavaError

_ARCHIVE_EXTENSIONS = (".zip", ".egg", ".jar")


class ShippedFiles:
    """`shutil` and `tempfile` are imported on first use, as they would slow every start."""

    def __init__(self) -> None:
        self._root: str | None = None
        self._import_paths: list[str] = []
        # The original path of each copy, by its name.
        self.sources: dict[str, str] = {}

    def get_root_directory(self) -> str:
        if self._root is None:
            import tempfile

            self._root = tempfile.mkdtemp(prefix="userFiles-")
            self._import_paths.append(self._root)
        return self._root

    def add_file(self, source: str, recursive: bool) -> None:
        """Copies the file or directory at the absolute path `source`."""
        import filecmp
        import shutil

        name = os.path.basename(source)
        if not os.path.exists(source):
            raise Py4JJavaError(f"File file:{source} does not exist")
        if os.path.isdir(source) and not recursive:
            raise Py4JJavaError(f"file:{source} is a directory; pass recursive=True to add it")
        if self.sources.get(name) == source:
            return
        copy = os.path.join(self.get_root_directory(), name)
        if name in self.sources and not filecmp.cmp(source, copy, shallow=False):
            raise Py4JJavaError(
                f"cannot add file:{source}, as file:{self.sources[name]} was added with the same "
                "name and different contents"
            )
        if os.path.isdir(source):
            shutil.copytree(source, copy)
        else:
            shutil.copyfile(source, copy)
        self.sources[name] = source
        importlib.invalidate_caches()

    def add_python_file(self, source: str) -> None:
        self.add_file(source, recursive=False)
        if source.lower().endswith(_ARCHIVE_EXTENSIONS):
            archive = os.path.join(self.get_root_directory(), os.path.basename(source))
            self._import_paths.append(archive)

    def extend_import_path(self) -> None:
        """Makes the shipped modules importable in the current process."""
        for path in self._import_paths:
            if path not in sys.path:
                sys.path.insert(1, path)

    def delete(self) -> None:
        if self._root is not None:
            import shutil

            shutil.rmtree(self._root, ignore_errors=True)
