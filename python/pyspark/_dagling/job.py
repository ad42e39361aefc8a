"""Runs one job as a DAG of the session, and blocks until it has ended."""

from __future__ import annotations

import contextvars
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from py4j.protocol import Py4JJavaError

from ..errors import PythonException
from . import state
from .batches import decode_records, encode_records, get_record_count
from .diagnostics import StepContext, format_task_error, get_engine_error_code
from .host import decode_uint32_array
from .serialization import deserialize, preserve_script_classes, serialize
from .task import Task

if TYPE_CHECKING:
    from ..context import SparkContext
    from .host import Buffer, JobOutput
    from .lineage import Node
    from .pipeline import Pipeline

_FATAL_ERROR_CODES = ("FATAL", "OUT_OF_MEMORY")


class _AttemptOutput(NamedTuple):
    """The output of a successful attempt. It is used only if the master accepts the attempt."""

    task_index: int
    # None in a map stage.
    result: bytes | None
    accumulator_updates: bytes | None


def run_job(
    context: SparkContext,
    node: Node,
    pipeline: Pipeline | None,
    partitions: Sequence[int],
    output: JobOutput | None = None,
) -> list[list[Any]]:
    """Returns the records of each of `partitions` after `pipeline`. The parts that tasks write
    become the files of `output`. Then writes the checkpoints that the job reached."""
    job = _Job(context, state.get_call_site(), pipeline, output=output)
    results = job.run(node, partitions)
    for pending in job.pending_checkpoints:
        call_site = job.call_site._replace(name="checkpoint")
        checkpoint_job = _Job(context, call_site, None, writes_checkpoint=True)
        checkpoint_job.run(pending, range(pending.partition_count))
        pending.parents, pending.is_checkpointed = (), True
    with preserve_script_classes():
        return [list(decode_records(result)) for result in results]


class _Job:
    def __init__(
        self,
        context: SparkContext,
        call_site: state.CallSite,
        pipeline: Pipeline | None,
        writes_checkpoint: bool = False,
        output: JobOutput | None = None,
    ) -> None:
        self.call_site = call_site
        self.pending_checkpoints: list[Node] = []
        self._application = state.get_application()
        self._context = context
        self._pipeline = pipeline
        self._writes_checkpoint = writes_checkpoint
        self._output = output
        self._has_python_error = False
        # By attempt handle.
        self._attempt_outputs: dict[int, _AttemptOutput] = {}

    def run(self, node: Node, partitions: Sequence[int]) -> list[bytes]:
        application, node_id = self._application, node.id
        while application.collected_node_ids:
            application.host.releaseNode(application.collected_node_ids.pop())
        # In tasks, `random` is seeded from the session's seed, so that runs are repeatable.
        driver_random_state = random.getstate()
        random.seed(application.host.generateSeed())
        try:
            with self._context._workers.run_job():
                outcome = application.get_host_at(self.call_site).runJob(
                    node_id, list(partitions), self._run_task, self._writes_checkpoint, self._output
                )
        finally:
            random.setstate(driver_random_state)
        job_group = application.local_properties.get("spark.jobGroup.id")
        self._context.statusTracker()._add_job(outcome.dagId, job_group)
        results = self._accept_attempts(decode_uint32_array(outcome.acceptedAttempts))
        if outcome.error is not None:
            is_python_error = outcome.isTaskFailure and self._has_python_error
            if is_python_error and application.raises_python_exception:
                raise PythonException(outcome.error)
            raise Py4JJavaError(outcome.error)
        checkpoint_ids = decode_uint32_array(outcome.pendingCheckpoints)
        self.pending_checkpoints = [application.nodes[each] for each in checkpoint_ids]
        return [results[task_index] for task_index in range(len(partitions))]

    def _accept_attempts(self, handles: list[int]) -> dict[int, bytes]:
        """Applies the attempts' accumulator updates, and returns their results by task index."""
        results: dict[int, bytes] = {}
        for task_index, result, updates in filter(None, map(self._attempt_outputs.get, handles)):
            if result is not None:
                results[task_index] = result
            for accumulator_id, update in deserialize(updates).items() if updates else ():
                if (accumulator := self._application.accumulators.get(accumulator_id)) is not None:
                    accumulator.add(update)
        return results

    def _run_task(
        self, handle: int, steps: Buffer, index: int, partition: int, shuffle_reader_id: int | None
    ) -> None:
        host, nodes = self._application.host, self._application.nodes
        shuffle_reader = None if shuffle_reader_id is None else nodes[shuffle_reader_id]
        task = state.task = Task(handle, partition)
        try:
            with self._context._workers.run_task(host.getContainer(handle)):
                error, is_fatal = self._try_task(
                    task, decode_uint32_array(steps), index, shuffle_reader
                )
                task.accumulators.clear()
                task.broadcasts.clear()
        finally:
            state.task = None
        result = None if error else self._attempt_outputs[handle].result
        output_count = (
            None if result is None else get_record_count(result) + task.saved_record_count
        )
        host.finishAttempt(handle, task.source_record_count, output_count, error, is_fatal)

    def _try_task(
        self, task: Task, steps: list[int], index: int, shuffle_reader: Node | None
    ) -> tuple[str | None, bool]:
        """Returns the message of the task's error, if any, and whether the error is fatal."""
        try:
            with preserve_script_classes():
                # A new context isolates context variables, such as `decimal`'s precision.
                result = contextvars.Context().run(
                    self._compute_result, task, steps, shuffle_reader
                )
                updates = {aid: each._value for aid, each in task.accumulators.items()}
                output = _AttemptOutput(index, result, serialize(updates) if updates else None)
        except BaseException as error:  # Even sys.exit() ends only the attempt.
            call_site = shuffle_reader.call_site if shuffle_reader else self.call_site
            message = format_task_error(error, StepContext(call_site, task.partition))
            code = get_engine_error_code(error)
            self._has_python_error |= code is None and not isinstance(error, Py4JJavaError)
            return message, isinstance(error, MemoryError) or code in _FATAL_ERROR_CODES
        self._attempt_outputs[task.handle] = output
        return None, False

    def _compute_result(
        self, task: Task, steps: list[int], shuffle_reader: Node | None
    ) -> bytes | None:
        records = task.evaluate_steps(steps)
        if shuffle_reader is not None:
            assert shuffle_reader.map_side is not None, "a shuffle's reader has its map side"
            task.write_shuffle(shuffle_reader.map_side(records, task.partition))
            return None
        if self._writes_checkpoint:
            return encode_records(())
        results = self._pipeline(records, task.partition) if self._pipeline else records
        return encode_records(task.sample_lazily(results, is_output=True))
