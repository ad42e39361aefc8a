from __future__ import annotations

from typing import TYPE_CHECKING

from ._dagling import state
from .status import parse_stage_id

if TYPE_CHECKING:
    from ._dagling.task import Task


class TaskContext:
    """Describes the attempt that runs the calling function."""

    def __init__(self, task: Task) -> None:
        self._task = task

    @staticmethod
    def get() -> TaskContext | None:
        return None if state.task is None else TaskContext(state.task)

    def partitionId(self) -> int:
        return self._task.partition

    def stageId(self) -> int:
        return parse_stage_id(state.get_host().getVertexName(self._task.handle))

    def cpus(self) -> int:
        return 1

    def resources(self) -> dict[str, object]:
        return {}

    def attemptNumber(self) -> int:
        return state.get_host().getAttemptNumber(self._task.handle)

    def taskAttemptId(self) -> int:
        return self._task.handle

    def getLocalProperty(self, key: str) -> str | None:
        return state.get_application().local_properties.get(key)
