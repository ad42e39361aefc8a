"""A task does not share the driver's modules, environment, streams or library settings."""

import csv
import functools
import logging
import math
import os
import pickle
import sys
import tempfile
import zipfile

from pyspark import SparkConf, SparkContext, SparkFiles

directory = tempfile.TemporaryDirectory()
sc = SparkContext("local[2]", conf=SparkConf().setExecutorEnv("RATE", "2"))
sc.setLogLevel("OFF")


def write_file(name, text):
    path = os.path.join(directory.name, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w") as file:
        file.write(text)
    return path


def run_in_task(function):
    try:
        return sc.parallelize([0], 1).map(lambda _: function()).first()
    except Exception as error:
        return f"raises {type(error).__name__}"


def read_shipped_file(name):
    with open(SparkFiles.get(name)) as file:
        return file.read()


COUNTER_MODULE = """
total, RATE = 0, 1
def add(term):
    global total
    total += term
def scale(value):
    return value * RATE
"""
sc.addPyFile(write_file("lib/counter.py", COUNTER_MODULE))
counter = __import__("counter")
sc.parallelize([1, 2, 3]).foreach(counter.add)
counter.RATE = 100
print("module", counter.total, sc.parallelize([1, 2, 3]).map(counter.scale).sum())

write_file("lib/unshipped.py", "")
sys.path.append(os.path.join(directory.name, "lib"))
__import__("unshipped")
print("unshipped module", run_in_task(lambda: __import__("unshipped").__name__))
with zipfile.ZipFile(write_file("deps.zip", ""), "w") as archive:
    archive.writestr("zipped/__init__.py", "VALUE = 7")
sc.addPyFile(archive.filename)
print("zipped module", run_in_task(lambda: __import__("zipped").VALUE))

sc.addFile("file:" + write_file("side input/stop words.txt", "the").replace(" ", "%20"))
for name in ("stop words.txt", "never added.txt"):
    print(name, run_in_task(functools.partial(read_shipped_file, name)))


@functools.lru_cache
def increment(value):
    return value + 1


class Table:
    size = 4


broadcast_table, pickled_table = sc.broadcast(Table()), pickle.dumps(Table())
print("lru_cache", run_in_task(lambda: increment(1)), increment.cache_info().currsize)
print("broadcast instance", run_in_task(lambda: broadcast_table.value.size))
print("pickled instance", run_in_task(lambda: pickle.loads(pickled_table).size))
print("captured class", run_in_task(lambda: Table().size))


def get_settings():
    return (
        [os.environ.get(name) for name in ("SET_LATE", "RATE")],
        csv.field_size_limit(),
        "pipes" in csv.list_dialects(),
        round(math.pi, 2),
        os.path.basename(os.getcwd()) == "lib",
        logging.getLogger("job").level,
    )


def change_settings(limit):
    os.environ["SET_LATE"] = str(limit)
    csv.field_size_limit(limit)
    csv.register_dialect("pipes", delimiter="|")
    math.pi = limit
    logging.getLogger("job").setLevel(limit)


logging.basicConfig(stream=sys.stdout, format="%(levelname)s %(message)s")
logging.warning("logged by the driver")
run_in_task(lambda: (logging.warning("logged by a task"), os.write(1, b"written by a task\n")))
launch_directory = os.getcwd()
os.chdir(os.path.join(directory.name, "lib"))
change_settings(3)
print("task", run_in_task(get_settings))
run_in_task(lambda: change_settings(4))
print("driver", get_settings())
os.chdir(launch_directory)

sc.addFile(write_file("deleted.txt", "copied"))
os.remove(os.path.join(directory.name, "deleted.txt"))
print(read_shipped_file("deleted.txt"))
sc.stop()
directory.cleanup()
