from __future__ import annotations

from collections.abc import Mapping

from .._dagling import state
from .._dagling.unsupported import reject_attributes
from ..conf import SparkConf
from ..context import SparkContext


class Builder:
    def __init__(self) -> None:
        self._conf = SparkConf()

    def config(
        self,
        key: str | None = None,
        value: object = None,
        conf: SparkConf | None = None,
        *,
        map: Mapping[str, object] | None = None,
    ) -> Builder:
        if key is not None:
            self._conf.set(key, str(value).lower() if isinstance(value, bool) else value)
        self._conf.setAll(conf.getAll() if conf else (map or {}).items())
        return self

    def master(self, master: str) -> Builder:
        return self.config("spark.master", master)

    def appName(self, name: str) -> Builder:
        return self.config("spark.app.name", name)

    def getOrCreate(self) -> SparkSession:
        return SparkSession.getActiveSession() or SparkSession(SparkContext.getOrCreate(self._conf))

    __getattr__ = reject_attributes("SparkSession.builder", "create enableHiveSupport remote")


class _BuilderDescriptor:
    def __get__(self, _instance: object, _owner: type) -> Builder:
        return Builder()


class SparkSession:
    builder = _BuilderDescriptor()
    version = SparkContext.version

    def __init__(self, sparkContext: SparkContext) -> None:
        self.sparkContext = self._sc = sparkContext
        self.conf = sparkContext.getConf()
        self._jvm, self._jsc = sparkContext._jvm, sparkContext._jsc
        state.get_application().spark_session = self
        state.get_application().raises_python_exception = True

    @staticmethod
    def getActiveSession() -> SparkSession | None:
        return state.get_application().spark_session

    def stop(self) -> None:
        self.sparkContext.stop()

    def __enter__(self) -> SparkSession:
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()

    __getattr__ = reject_attributes(
        "SparkSession",
        "catalog createDataFrame dataSource newSession range read readStream sql streams "
        "table tvf udf udtf",
    )
