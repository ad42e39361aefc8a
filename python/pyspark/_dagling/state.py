"""The running application, and its running task if there is one."""

from __future__ import annotations

import sys
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from .process_state import get_settings

if TYPE_CHECKING:
    from ..accumulators import Accumulator
    from ..broadcast import Broadcast
    from ..context import SparkContext
    from ..sql import SparkSession
    from .host import Host
    from .lineage import Node
    from .task import Task

DRIVER_ONLY_MESSAGE = (
    "an RDD or the SparkContext can be used only by the driver, and not inside a function that "
    "tasks run (SPARK-5063); collect or broadcast the other RDD first, or use a join"
)


class CallSite(NamedTuple):
    """An operator's name, and the file and line of the user's code that called it."""

    name: str
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.name} at {self.file}:{self.line}"


class Application:
    """The state of one run of a script on one session."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.max_bytes = host.maxBytes
        self.max_sampled_records = host.sampleRecords
        self.context: SparkContext | None = None
        self.spark_session: SparkSession | None = None
        # The outermost operator call that is in progress.
        self.call_site: CallSite | None = None
        self.nodes: WeakValueDictionary[int, Node] = WeakValueDictionary()
        # The ids of collected nodes that the engine has not released yet.
        self.collected_node_ids: list[int] = []
        self.accumulators: WeakValueDictionary[int, Accumulator[Any]] = WeakValueDictionary()
        self.broadcasts: WeakValueDictionary[int, Broadcast[Any]] = WeakValueDictionary()
        self.accumulator_ids, self.broadcast_ids = count(), count()
        self.local_properties: dict[str, str | None] = {}
        # From the first SparkSession on, PySpark reports a task's exception as a PythonException.
        self.raises_python_exception = False
        # The process state that the script started with, which each worker starts with too.
        self.initial_settings = get_settings()
        self.initial_import_paths = list(sys.path)
        self._launch_settings: dict[str, Any] | None = None
        self._host_call_site: CallSite | None = None

    def get_launch_settings(self) -> dict[str, Any]:
        """Returns the settings as of the first call. PySpark launches its JVM for the first
        SparkContext, and the JVM keeps that working directory and environment."""
        self._launch_settings = self._launch_settings or get_settings()
        return self._launch_settings

    def get_host_at(self, call_site: CallSite) -> Host:
        """Returns the host, set to attribute its next nodes and jobs to `call_site`."""
        if call_site is not self._host_call_site:
            self.host.setCallSite(*call_site)
            self._host_call_site = call_site
        return self.host


application: Application | None = None
task: Task | None = None


def get_application() -> Application:
    assert application is not None, "pyspark is used only while a script runs"
    return application


def get_host() -> Host:
    return get_application().host


def get_call_site() -> CallSite:
    call_site = get_application().call_site
    assert call_site is not None, "lineage is built only inside an operator"
    return call_site


def get_running_task() -> Task:
    assert task is not None, "steps run only inside a task"
    return task
