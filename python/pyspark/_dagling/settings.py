"""Spark and Hadoop settings that change a job's result. Each is applied or rejected."""

from __future__ import annotations

import re
from typing import Any

from py4j.protocol import Py4JJavaError

from .unsupported import UnsupportedError, reject_attributes

_LOCAL_MASTER = re.compile(r"local(?:\[(\d+|\*)(?:\s*,\s*\d+)?\])?")
_CLUSTER_MASTER = re.compile(
    r"yarn|(spark|k8s)://.+|local-cluster\[\s*\d+\s*,\s*\d+\s*,\s*\d+\s*\]"
)

_DELIMITER_KEY = "textinputformat.record.delimiter"
_RECURSIVE_KEY = "mapreduce.input.fileinputformat.input.dir.recursive"
_COMPRESS_KEY = "mapreduce.output.fileoutputformat.compress"
_CODEC_KEY = "mapreduce.output.fileoutputformat.compress.codec"
_DEPRECATED_KEYS = {
    "mapred.input.dir.recursive": _RECURSIVE_KEY,
    "mapred.output.compress": _COMPRESS_KEY,
    "mapred.output.compression.codec": _CODEC_KEY,
}
# Besides those that are applied, the compression type and the thread count change no text file.
_ACCEPTED_KEYS = re.compile(
    rf"{_DELIMITER_KEY}|{_RECURSIVE_KEY}|{_COMPRESS_KEY}(\.codec|\.type)?"
    r"|mapred\.output\.compression\.type|.*\.list-status\.num-threads"
)
# These select, split or name files, so ignoring one would change the records or the partitions.
_REJECTED_KEYS = re.compile(
    r"textinputformat\.|mapreduce\.(input|output)\.|mapred\.(input|output|min|max)\."
    r"|fs\.local\.block\.size|fs\.default(FS|\.name)"
    r"|mapreduce\.fileoutputcommitter\.marksuccessfuljobs"
)
_DEFAULT_HADOOP_SETTINGS = re.compile(r"fs\.default(FS|\.name)=file:.*|.*\.marksuccessfuljobs=true")
# The only value of each that dagling runs with, which is Spark's default.
_FIXED_SPARK_SETTINGS = {
    "spark.hadoopRDD.ignoreEmptySplits": "true",
    "spark.files.ignoreCorruptFiles": "false",
    "spark.files.ignoreMissingFiles": "false",
    "spark.files.openCostInBytes": str(4 << 20),
    "spark.files.maxPartitionBytes": str(128 << 20),
}
_REJECTION_REASON = "ignoring it would change which files or records the job reads or writes"
_DEFAULT_CODEC = "org.apache.hadoop.io.compress.DefaultCodec"
_CODECS = {
    "org.apache.hadoop.io.compress.GzipCodec": "gzip",
    "org.apache.hadoop.io.compress.BZip2Codec": "bzip2",
    _DEFAULT_CODEC: "deflate",
    "org.apache.hadoop.io.compress.DeflateCodec": "deflate",
}


def parse_thread_count(master: str) -> int | None:
    """Returns N for `local[N]`, 1 for `local`, and `None` for any other valid master."""
    if _CLUSTER_MASTER.fullmatch(master):
        return None
    match = _LOCAL_MASTER.fullmatch(master)
    if match is None:
        raise Py4JJavaError(
            f"Could not parse Master URL: '{master}'; expected local, local[N], local[*], yarn, "
            "spark://HOST:PORT or k8s://HOST:PORT"
        )
    thread_count = None if match[1] == "*" else int(match[1] or 1)
    if thread_count == 0:
        raise Py4JJavaError("Asked to run locally with 0 threads")
    return thread_count


def parse_boolean(key: str, text: str) -> bool:
    if (normalized := text.strip().lower()) not in ("true", "false"):
        raise Py4JJavaError(f"{key} should be boolean, but was {text}")
    return normalized == "true"


def check_spark_settings(settings: dict[str, str]) -> None:
    for key, default in _FIXED_SPARK_SETTINGS.items():
        if settings.get(key, default).strip().lower() != default:
            raise UnsupportedError(f"the setting {key}={settings[key]}", _REJECTION_REASON)


def select_by_prefix(settings: dict[str, str], prefix: str) -> dict[str, str]:
    """Returns the settings whose keys start with `prefix`, with it removed."""
    return {key[len(prefix) :]: text for key, text in settings.items() if key.startswith(prefix)}


class HadoopConfiguration:
    """The settings under `spark.hadoop.`, and the result of `sc._jsc.hadoopConfiguration()`."""

    def __init__(self, settings: dict[str, str]) -> None:
        self._settings: dict[str, str] = {}
        for key, text in settings.items():
            self.set(key, text)

    def set(self, key: str, value: object) -> None:
        key = _DEPRECATED_KEYS.get(key, key)
        text = str(value).lower() if isinstance(value, bool) else str(value)
        is_accepted = _ACCEPTED_KEYS.fullmatch(key) or _DEFAULT_HADOOP_SETTINGS.match(
            f"{key}={text}"
        )
        if _REJECTED_KEYS.match(key) and not is_accepted:
            raise UnsupportedError(f"the Hadoop setting {key}", _REJECTION_REASON)
        self._settings[key] = text

    setBoolean = setInt = setLong = set

    def get(self, key: str, default: str | None = None) -> str | None:
        return self._settings.get(_DEPRECATED_KEYS.get(key, key), default)

    def unset(self, key: str) -> None:
        self._settings.pop(_DEPRECATED_KEYS.get(key, key), None)

    def _get_boolean(self, key: str) -> bool:
        return parse_boolean(key, self._settings.get(key, "false"))

    def get_record_delimiter(self) -> str | None:
        return self._settings.get(_DELIMITER_KEY)

    def is_recursive(self) -> bool:
        return self._get_boolean(_RECURSIVE_KEY)

    def get_compression(self, codec_class: str | None) -> str | None:
        """Returns the engine's name for `codec_class`, or else for the configured codec."""
        if not codec_class and self._get_boolean(_COMPRESS_KEY):
            codec_class = self._settings.get(_CODEC_KEY, _DEFAULT_CODEC)
        if codec_class and codec_class not in _CODECS:
            raise Py4JJavaError(
                f"the codec {codec_class} is not available; use one of {', '.join(_CODECS)}"
            )
        return _CODECS.get(codec_class or "")

    __getattr__: Any = reject_attributes(
        "hadoopConfiguration()", "addResource getBoolean getInt getLong iterator setClass"
    )
