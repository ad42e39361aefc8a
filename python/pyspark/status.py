"""`sc.statusTracker()`. An action blocks the script, so no job is active when it is queried."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from ._dagling import state


class SparkJobInfo(NamedTuple):
    jobId: int
    stageIds: list[int]
    status: str


class SparkStageInfo(NamedTuple):
    stageId: int
    currentAttemptId: int
    name: str
    numTasks: int
    numActiveTasks: int
    numCompletedTasks: int
    numFailedTasks: int


class StatusTracker:
    """As in Spark, a job or stage whose history was purged is unknown."""

    def __init__(self) -> None:
        # The DAG id and the group of each job, by job id.
        self._jobs: list[tuple[str, str | None]] = []

    def _add_job(self, dag_id: str, group: str | None) -> None:
        self._jobs.append((dag_id, group))

    def _get_job_status(self, job_id: int) -> Any:
        if job_id not in range(len(self._jobs)):
            return None
        return json.loads(state.get_host().getJobStatus(self._jobs[job_id][0]))

    def getActiveJobsIds(self) -> list[int]:
        return []

    def getActiveStageIds(self) -> list[int]:
        return []

    def getJobIdsForGroup(self, jobGroup: str | None = None) -> list[int]:
        """Returns the newest first."""
        return [index for index, (_, group) in enumerate(self._jobs) if group == jobGroup][::-1]

    def getJobInfo(self, jobId: int) -> SparkJobInfo | None:
        if (job := self._get_job_status(jobId)) is None:
            return None
        stage_ids = [parse_stage_id(stage["vertexName"]) for stage in job["stages"]]
        return SparkJobInfo(jobId, stage_ids, "SUCCEEDED" if job["succeeded"] else "FAILED")

    def getStageInfo(self, stageId: int) -> SparkStageInfo | None:
        for job in filter(None, map(self._get_job_status, range(len(self._jobs)))):
            for stage in job["stages"]:
                if parse_stage_id(stage["vertexName"]) == stageId:
                    counts = (stage["taskCount"], 0, stage["completedCount"], stage["failedCount"])
                    return SparkStageInfo(stageId, 0, stage["callSite"], *counts)
        return None


def parse_stage_id(vertex_name: str) -> int:
    return int(vertex_name.removeprefix("Stage "))
