from __future__ import annotations

import builtins
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from py4j.protocol import Py4JJavaError

from ._dagling import narrow_steps, settings, sources, state
from ._dagling.call_sites import operator
from ._dagling.jvm import Log4j, create_java_context, create_jvm_view
from ._dagling.jvm_lineage import JvmLineage
from ._dagling.operators.narrow import union_rdds
from ._dagling.operators.plan import run_action, validate_partition_count
from ._dagling.pipeline import Step, create_step
from ._dagling.shipped_files import ShippedFiles
from ._dagling.unsupported import UnsupportedError, reject_attributes
from ._dagling.workers import WorkerPool
from .accumulators import Accumulator, AccumulatorParam, AddingAccumulatorParam
from .broadcast import Broadcast
from .conf import SparkConf
from .rdd import RDD, PipelinedRDD
from .status import StatusTracker

if TYPE_CHECKING:
    from ._dagling.host import Split
    from ._dagling.jvm_lineage import JvmRdd
    from ._dagling.lineage import Node

T = TypeVar("T")

# The number of cores that dagling simulates, unless the master is `local[N]`.
_DEFAULT_CORES = 2


class SparkContext:
    """Creates RDDs. Its jobs run on the session that runs the script, for any master."""

    __module__ = "pyspark.core.context"

    version = "4.3.0"
    pythonVer = f"{sys.version_info.major}.{sys.version_info.minor}"
    uiWebUrl = None

    def __init__(
        self,
        master: str | None = None,
        appName: str | None = None,
        sparkHome: str | None = None,
        pyFiles: Iterable[str] | None = None,
        environment: dict[str, str] | None = None,
        batchSize: int = 0,
        serializer: object = None,
        conf: SparkConf | None = None,
    ) -> None:
        application = state.get_application()
        if state.task is not None:
            raise RuntimeError(state.DRIVER_ONLY_MESSAGE)
        if application.context is not None:
            raise ValueError(
                f"Cannot run multiple SparkContexts at once; existing {application.context}"
            )
        if not isinstance(master, str | None):
            raise TypeError("the master must be a str; pass a SparkConf as SparkContext(conf=conf)")
        self._conf = SparkConf().setAll(conf.getAll() if conf else ())
        # `dagling run --compare` sets it to the master that spark-submit gets.
        default_master = os.environ.get("DAGLING_MASTER") or f"local[{_DEFAULT_CORES}]"
        self.master = master or self._conf.get("spark.master") or default_master
        self.appName = appName or self._conf.get("spark.app.name") or os.path.basename(sys.argv[0])
        self._thread_count = settings.parse_thread_count(self.master)
        self.startTime = int(time.time() * 1000)
        self.applicationId = f"local-{self.startTime}"
        self._conf.setMaster(self.master).setAppName(self.appName)
        self._conf.set("spark.app.id", self.applicationId).setIfMissing(
            "spark.driver.host", "localhost"
        )
        self._conf.setExecutorEnv(pairs=(environment or {}).items())
        self._log4j, self._shipped_files = Log4j(), ShippedFiles()
        self._jvm_lineage, self._status_tracker = JvmLineage(), StatusTracker()
        self._apply_settings(dict(self._conf.getAll()))
        self._jvm = create_jvm_view(self._log4j)
        self._jsc = create_java_context(self._hadoop_configuration)
        for path in filter(None, (self._conf.get("spark.files") or "").split(",")):
            self.addFile(path)
        for path in filter(
            None, [*(pyFiles or ()), *(self._conf.get("spark.submit.pyFiles") or "").split(",")]
        ):
            self.addPyFile(path)
        application.context = self

    def _apply_settings(self, values: dict[str, str]) -> None:
        def get_boolean(key: str) -> bool:
            return settings.parse_boolean(key, values.get(key, "true"))

        settings.check_spark_settings(values)
        parallelism = values.get("spark.default.parallelism")
        self._configured_parallelism = (
            int(parallelism) if parallelism else state.get_host().defaultParallelism
        )
        self._overwrites_output = not get_boolean("spark.hadoop.validateOutputSpecs")
        self._hadoop_configuration = settings.HadoopConfiguration(
            settings.select_by_prefix(values, "spark.hadoop.")
        )
        self.environment = settings.select_by_prefix(values, "spark.executorEnv.")
        self._workers = WorkerPool(
            self.environment, self._shipped_files, get_boolean("spark.python.worker.reuse")
        )
        self._checkpoint_directory: str | None = None
        if directory := values.get("spark.checkpoint.dir"):
            self.setCheckpointDir(directory)

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> SparkContext:
        return (state.get_application().context if state.task is None else None) or cls(conf=conf)

    def stop(self) -> None:
        application = state.get_application()
        if application.context is self:
            application.context = application.spark_session = None
            self._workers.stop()
            self._shipped_files.delete()

    def _check_running(self) -> None:
        if state.get_application().context is not self:
            raise Py4JJavaError("Cannot call methods on a stopped SparkContext")

    def _create_rdd(
        self, node: Node, jvm_base: JvmRdd, steps: tuple[Step, ...] = (), is_pipelined: bool = False
    ) -> RDD:
        return (PipelinedRDD if is_pipelined else RDD)(self, node, jvm_base, steps)

    def __enter__(self) -> SparkContext:
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()

    @property
    def defaultParallelism(self) -> int:
        return self._configured_parallelism or self._thread_count or _DEFAULT_CORES

    @property
    def defaultMinPartitions(self) -> int:
        return min(self.defaultParallelism, 2)

    @operator
    def parallelize(self, c: Iterable[Any], numSlices: int | None = None) -> RDD:
        self._check_running()
        slices = validate_partition_count(
            self.defaultParallelism if numSlices is None else int(numSlices)
        )
        if isinstance(c, builtins.range):
            node, batch_size = sources.create_range_source(c, slices), 1
        else:
            records = c if type(c) is list else list(c)
            node = sources.create_list_source(records, slices)
            batch_size = sources.get_batch_size(len(records), slices)
        jvm_rdd = self._jvm_lineage.add_rdd("ParallelCollectionRDD", node, (), batch_size)
        # PySpark generates the numbers of a range in a Python step.
        return self._create_rdd(
            node, jvm_rdd, is_pipelined=isinstance(c, builtins.range) and bool(c)
        )

    @operator
    def range(
        self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None
    ) -> RDD:
        numbers = (
            builtins.range(0, start, step) if end is None else builtins.range(start, end, step)
        )
        return self.parallelize(numbers, numSlices)

    @operator
    def emptyRDD(self) -> RDD:
        node = sources.create_empty_source()
        return self._create_rdd(node, self._jvm_lineage.add_rdd("EmptyRDD", node, (), "empty"))

    def _read_files(
        self,
        path: str,
        input_format: str,
        min_partitions: int | None,
        read: Callable[[Split, str | None], sources.Blocks],
    ) -> RDD:
        self._check_running()
        path, count = (
            os.fspath(path),
            validate_partition_count(min_partitions or self.defaultMinPartitions),
        )
        node = sources.create_file_source(
            path, input_format, count, self._hadoop_configuration, read
        )
        is_pickled = read is sources.read_pickles
        source = self._jvm_lineage.add_rdd(
            sources.SOURCE_CLASSES["text" if is_pickled else input_format], node
        )
        jvm_rdd = source
        if input_format != "binary":
            jvm_rdd = self._jvm_lineage.add_rdd("MapPartitionsRDD", node, [source])
        if not is_pickled:
            jvm_rdd.name, jvm_rdd.serializer = path, input_format
        if is_pickled or input_format == "text":
            source.name = path
        return self._create_rdd(node, jvm_rdd)

    @operator
    def textFile(
        self, name: str, minPartitions: int | None = None, use_unicode: bool = True
    ) -> RDD:
        read = partial(sources.read_records, as_text=use_unicode)
        return self._read_files(name, "text", minPartitions, read)

    @operator
    def wholeTextFiles(
        self, path: str, minPartitions: int | None = None, use_unicode: bool = True
    ) -> RDD:
        read = partial(sources.read_whole_text, as_text=use_unicode)
        return self._read_files(path, "whole-text", minPartitions, read)

    @operator
    def binaryFiles(self, path: str, minPartitions: int | None = None) -> RDD:
        count = max(minPartitions or 0, self.defaultParallelism)
        return self._read_files(path, "binary", count, sources.read_binary)

    @operator
    def pickleFile(self, name: str, minPartitions: int | None = None) -> RDD:
        return self._read_files(name, "whole-text", minPartitions, sources.read_pickles)

    @operator
    def union(self, rdds: Sequence[RDD]) -> RDD:
        return union_rdds(rdds[0], rdds[1:])

    @operator
    def runJob(
        self,
        rdd: RDD,
        partitionFunc: Callable[[Iterable[Any]], Iterable[Any]],
        partitions: Sequence[int] | None = None,
        allowLocal: bool = False,
    ) -> list[Any]:
        for partition in partitions or ():
            if partition not in builtins.range(rdd.getNumPartitions()):
                raise Py4JJavaError(f"Attempting to access a non-existent partition: {partition}")
        step = create_step(narrow_steps.map_partition, lambda _, records: partitionFunc(records))
        return run_action(rdd, step, partitions=partitions)

    @operator
    def broadcast(self, value: T) -> Broadcast[T]:
        return Broadcast(value)

    def accumulator(
        self, value: T, accum_param: AccumulatorParam[T] | None = None
    ) -> Accumulator[T]:
        if accum_param is None:
            kind = next((each for each in (int, float, complex) if isinstance(value, each)), None)
            if kind is None:
                raise TypeError(f"No default accumulator param for type {type(value)}")
            accum_param = AddingAccumulatorParam(kind())
        application = state.get_application()
        accumulator = Accumulator(next(application.accumulator_ids), value, accum_param)
        application.accumulators[accumulator.aid] = accumulator
        return accumulator

    def setCheckpointDir(self, dirName: str) -> None:
        """Checkpoints are kept in the session, so nothing is written there."""
        self._checkpoint_directory = f"file:{os.path.abspath(dirName)}"

    def getCheckpointDir(self) -> str | None:
        return self._checkpoint_directory

    def addFile(self, path: str, recursive: bool = False) -> None:
        self._shipped_files.add_file(_resolve_local_path(path), recursive)

    def addPyFile(self, path: str) -> None:
        self._shipped_files.add_python_file(_resolve_local_path(path))
        self._shipped_files.extend_import_path()

    @property
    def listFiles(self) -> list[str]:
        return [f"file:{source}" for source in self._shipped_files.sources.values()]

    def statusTracker(self) -> StatusTracker:
        return self._status_tracker

    def getConf(self) -> SparkConf:
        return SparkConf().setAll(self._conf.getAll())

    def setLogLevel(self, logLevel: str) -> None:
        self._log4j.set_level("", logLevel)

    def setLocalProperty(self, key: str, value: str | None) -> None:
        state.get_application().local_properties[key] = value

    def getLocalProperty(self, key: str) -> str | None:
        return state.get_application().local_properties.get(key)

    def setJobDescription(self, value: str | None) -> None:
        self.setLocalProperty("spark.job.description", value)

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        self.setLocalProperty("spark.jobGroup.id", groupId)
        self.setJobDescription(description)

    def __repr__(self) -> str:
        return f"<SparkContext master={self.master} appName={self.appName}>"

    def __reduce__(self) -> NoReturn:
        raise pickle.PicklingError(state.DRIVER_ONLY_MESSAGE)

    __getattr__ = reject_attributes(
        "SparkContext",
        "_gateway addArchive addJobTag binaryRecords cancelAllJobs cancelJobGroup "
        "cancelJobsWithTag clearJobTags dump_profiles getJobTags getSystemProperty hadoopFile "
        "hadoopRDD listArchives newAPIHadoopFile newAPIHadoopRDD removeJobTag resources "
        "sequenceFile setInterruptOnCancel setSystemProperty show_profiles sparkUser",
    )


def _resolve_local_path(path: str) -> str:
    """Returns the absolute form of a path or of a `file:` URI."""
    path = os.fspath(path)
    if path.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        path = unquote(urlsplit(path).path)
    elif "://" in path:
        raise UnsupportedError(f"adding {path}")
    with sources.use_launch_directory():
        return os.path.abspath(path)
