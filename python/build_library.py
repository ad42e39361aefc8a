"""Rebuilds Pyodide's standard library archive with dagling's packages. It runs inside Pyodide.

Pyodide ships only source, and compiling what it imports is most of its start-up. So the modules
that are loaded at the start get bytecode too; bytecode for all would double the download.
"""

import importlib
import importlib.util
import marshal
import sys
import zipfile
from pathlib import Path

LIBRARY_ARCHIVE = next(path for path in sys.path if path.endswith(".zip"))
ADDED_PACKAGES = {
    "/source": ["pyspark", "py4j", "findspark.py"],
    "/packages": ["cloudpickle", "tzdata"],
}
# dagling's modules, and those that course scripts import most.
PRECOMPILED_MODULES = ["pyspark._dagling.script", "pyspark.sql", "findspark", "csv", "datetime"]
# The flags of bytecode that is never checked against its source, and a hash that is not read.
UNCHECKED_PYC_HEADER = (1).to_bytes(4, "little") + bytes(8)


def read_files() -> dict[str, bytes]:
    with zipfile.ZipFile(LIBRARY_ARCHIVE) as library:
        files = {name: library.read(name) for name in library.namelist()}
    for root, names in ADDED_PACKAGES.items():
        for top in (Path(root, name) for name in names):
            for path in [top] if top.is_file() else top.rglob("*"):
                if path.is_file() and path.suffix != ".pyc":
                    files[str(path.relative_to(root))] = path.read_bytes()
    for name in ADDED_PACKAGES["/packages"]:
        license_path = next(Path("/packages").glob(f"{name}-*/**/LICENSE"))
        files[f"{name}/LICENSE"] = license_path.read_bytes()
    return files


def list_precompiled_files() -> set[str]:
    sys.path += ADDED_PACKAGES
    for name in PRECOMPILED_MODULES:
        importlib.import_module(name)
    paths = (getattr(module, "__file__", None) or "" for module in list(sys.modules.values()))
    return {
        path.removeprefix(f"{root}/")
        for path in paths
        for root in (LIBRARY_ARCHIVE, *ADDED_PACKAGES)
    }


def main() -> None:
    files = read_files()
    for name in list_precompiled_files() & files.keys():
        code = compile(files[name], f"{LIBRARY_ARCHIVE}/{name}", "exec", dont_inherit=True)
        files[f"{name}c"] = importlib.util.MAGIC_NUMBER + UNCHECKED_PYC_HEADER + marshal.dumps(code)
    with zipfile.ZipFile("/out/python_stdlib.zip", "w") as library:
        for name in sorted(files):
            library.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
