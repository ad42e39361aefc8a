"""Compressed files, encodings, globs, record delimiters and overwriting."""

import bz2
import gzip
import os
import tempfile
import zlib

from pyspark import SparkConf, SparkContext

directory = tempfile.TemporaryDirectory()
root = os.path.realpath(directory.name)
conf = SparkConf().set("spark.hadoop.validateOutputSpecs", "false")
sc = SparkContext("local[2]", conf=conf)
sc.setLogLevel("OFF")


def write_file(name, contents):
    path = os.path.join(root, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(contents)
    return path


def print_result(label, rdd):
    try:
        print(label, ascii(rdd.collect()).replace(root, ""))
    except Exception as error:
        print(label, "raises", type(error).__name__)


two_members = gzip.compress(b"\xef\xbb\xbfa\r\nb\n") + gzip.compress(b"c")
for name, contents in {
    "a.gz": two_members,
    "b.GZ": two_members,
    "empty.gz": b"",
    "truncated.gz": gzip.compress(b"line\n" * 100)[:-12],
    "a.bz2": bz2.compress(b"a\nb\n") + bz2.compress(b"c\n"),
    "a.deflate": zlib.compress(b"a\n"),
}.items():
    print_result(name, sc.textFile(write_file(name, contents), 4).glom())
print_result("whole gzip", sc.wholeTextFiles(f"{root}/a.gz"))
print_result("binary gzip", sc.binaryFiles(f"{root}/a.gz").values().map(gzip.decompress))
print_result("binary UTF-16", sc.binaryFiles(write_file("wide.txt", b"\xff\xfea\0")))

invalid = write_file("invalid.txt", b"caf\xe9\n\xed\xa0\xbd\xed\xb8\x80\xed\xa0.\n\xf0\x9f\x98")
print_result("invalid", sc.textFile(invalid))
print_result("invalid as bytes", sc.textFile(invalid, use_unicode=False))
print_result("invalid whole", sc.wholeTextFiles(invalid, use_unicode=False))

for name in ("Müller", "M😀ller", "Maller", "nested/inner"):
    write_file(f"names/{name}", name.encode())
for glob in ("M?ller", "M[ü]ller", "M[!a]ller", "M[^a]ller", "M[a-ü]ller", "M{a,{ü,x}}*", "M[a"):
    print_result(glob, sc.textFile(f"{root}/names/{glob}"))
print_result("subdirectory", sc.wholeTextFiles(f"{root}/names").values().sortBy(str))
print(sc.binaryFiles(f"{root}/names", 3).getNumPartitions())

for codec in ("GzipCodec", "BZip2Codec", "DefaultCodec"):
    output = f"{root}/{codec}"
    sc.parallelize(["x", "y"], 1).saveAsTextFile(output, f"org.apache.hadoop.io.compress.{codec}")
    print_result(str(sorted(n for n in os.listdir(output) if n[0] != ".")), sc.textFile(output))
with gzip.open(f"{root}/GzipCodec/part-00000.gz") as saved:
    print(saved.read())

sc.parallelize([1, 2], 2).saveAsTextFile(f"{root}/twice")
sc.parallelize([3], 1).saveAsTextFile(f"{root}/twice")
print_result("overwritten", sc.textFile(f"{root}/twice").sortBy(str))

hadoop_conf = sc._jsc.hadoopConfiguration()
hadoop_conf.set("mapreduce.input.fileinputformat.input.dir.recursive", "true")
print_result("recursive", sc.textFile(f"{root}/names").sortBy(str))
hadoop_conf.set("mapreduce.output.fileoutputformat.compress", "true")
hadoop_conf.set("mapreduce.fileoutputcommitter.marksuccessfuljobs", "true")
sc.parallelize([1], 1).saveAsTextFile(f"{root}/default-codec")
print(sorted(name for name in os.listdir(f"{root}/default-codec") if name[0] != "."))
hadoop_conf.set("textinputformat.record.delimiter", "XY")
for count in (1, 2, 3, 5, 16):
    print_result(count, sc.textFile(write_file("xy.txt", b"a\nXYbbXYXYccXYdd"), count).glom())
sc.stop()

sc = SparkContext(conf=SparkConf().set("spark.hadoop.textinputformat.record.delimiter", "\n\n"))
print_result("paragraphs", sc.textFile(write_file("paragraphs.txt", b"a\nb\n\nc\nd\n")))
sc.stop()
directory.cleanup()
