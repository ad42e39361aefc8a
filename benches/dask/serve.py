"""Dask's side of benches/cases/scheduling. A line gives it a graph, or else has it run the last."""

import json
import sys
import time

import dask
from dask.task_spec import Task, TaskRef

calls = 0


def task(*_needed):
    global calls
    calls += 1


def barrier(*_needed):
    pass


for line in sys.stdin:
    if needs := json.loads(line).get("needs"):
        graph = {
            name: Task(name, barrier if name == "barrier" else task, *map(TaskRef, needed))
            for name, needed in needs.items()
        }
        last = list(needs.keys() - {name for needed in needs.values() for name in needed})
        if "barrier" in graph:
            # Asked for many results behind one barrier, Dask takes quadratic time; for one, linear.
            graph["end"], last = Task("end", barrier, *map(TaskRef, last)), ["end"]
        print("{}", flush=True)
        continue
    calls, start = 0, time.perf_counter()
    dask.get(graph, last)
    print(json.dumps({"ms": 1000 * (time.perf_counter() - start), "answer": calls}), flush=True)
