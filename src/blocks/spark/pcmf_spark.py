"""Drives Spark for pcmf. It moves packets of bytes, and Node does all that is done to them: see executor.ts."""

import decimal
import json
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import threading

EXECUTOR = "pcmf-executor.cjs"
FAULT = "pcmf fault: "
LINES_PER_PACKET = 2**21


def send(stream, header, parts=()):
    """The twin of messages.ts."""
    parts = [json.dumps(header).encode(), *(memoryview(part).cast("B") for part in parts)]
    stream.write(struct.pack(f"<{len(parts) + 1}d", len(parts), *map(len, parts)))
    stream.writelines(parts)
    stream.flush()


def receive(stream):
    def take(length):
        part = stream.read(length)
        if len(part) < length:
            raise EOFError("Node has stopped")
        return part

    count = int(struct.unpack("<d", take(8))[0])
    header, *parts = [take(int(length)) for length in struct.unpack(f"<{count}d", take(8 * count))]
    return json.loads(header), parts


def as_json(value):
    """Integers and decimals go as text, since JSON's numbers cannot hold 64 bits."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, decimal.Decimal):
        digits = format(value, "f")
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    return None if value is None else str(value)


def node_program():
    return shutil.which(os.environ.get("PCMF_NODE", "node"))


# Spark uses a Python worker again for later tasks, so its Node lives on, with the last value that it was given.
node, last_given = None, None


def run_task(task, given, block, parts, **header):
    global node, last_given
    from pyspark import SparkFiles

    if node is None or node.poll() is not None:
        command = [node_program(), SparkFiles.get(EXECUTOR)]
        node, last_given = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE), None
    number, value = given
    fresh = [] if number == last_given else [value.value]
    last_given = number
    send(node.stdin, {"task": task, "block": block, "isFresh": bool(fresh), **header}, [*fresh, *parts])
    answer, results = receive(node.stdout)
    if "error" in answer:
        raise RuntimeError(FAULT + json.dumps(answer["error"]))
    return results


def probe(_):
    import importlib.util
    import socket

    program = node_program()
    version = program and subprocess.run([program, "--version"], capture_output=True, text=True).stdout.strip()
    return {"host": socket.gethostname(), "node": version, "hasArrow": bool(importlib.util.find_spec("pyarrow"))}


def deal_batches(batches, keys, given):
    """Codes the ids of a partition's lines, and has Node deal them into blocks."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyspark import TaskContext

    def dealt(held, order):
        table = pa.Table.from_batches(held)
        codes = [pc.index_in(table[side], value_set=own) for side, own in zip(("rows", "columns"), keys.value)]
        arrays = [own.to_numpy() for own in codes + table.columns[2:]]
        pieces = run_task("deal", given, 0, arrays, lines=table.column_names)
        source = (TaskContext.get().partitionId() << 20) + order
        return pa.record_batch({"block": range(len(pieces)), "source": [source] * len(pieces), "piece": pieces})

    held, count, order = [], 0, 0
    for batch in batches:
        held.append(batch)
        count += batch.num_rows
        if count >= LINES_PER_PACKET:
            yield dealt(held, order)
            held, count, order = [], 0, order + 1
    if count:
        yield dealt(held, order)


def in_source_order(pieces):
    yield [packet for _, (_, packet) in sorted(pieces, key=lambda piece: piece[1][0])]


def addressed(source, results):
    return [(block, (source, packet)) for packets in results for block, packet in enumerate(packets)]


class Driver:
    """One method for each command. A collection is an RDD whose partitions each hold one block's list of packets."""

    def __init__(self):
        self.kept = []
        self.givens = 0

    def keep(self, value):
        self.kept.append(value)
        return len(self.kept) - 1

    def given(self, packet):
        self.givens += 1
        return self.givens, self.context.broadcast(packet)

    def start(self, _, master, settings, patience):
        from pyspark import SparkConf, SparkContext
        from pyspark.sql import SparkSession

        SparkContext._ensure_initialized()
        conf = SparkConf().setMaster(master)
        for name, value in settings.items():
            conf.setIfMissing(name, value)
        self.spark = SparkSession.builder.config(conf=conf).getOrCreate()
        self.context = self.spark.sparkContext
        self.context.addPyFile(__file__)
        self.context.addFile(os.path.join(os.path.dirname(__file__), EXECUTOR))
        wait = self.context._jsc.sc().conf().getTimeAsSeconds("spark.pcmf.executorWait", f"{patience}s")
        timer = threading.Timer(wait, self.context.cancelAllJobs)
        timer.start()
        try:
            tasks = 2 * self.context.defaultParallelism
            executors = self.context.parallelize(range(tasks), tasks).map(probe).collect()
        finally:
            timer.cancel()
        return {"executors": executors, "cores": self.context.defaultParallelism}, []

    def read(self, paths, form, options, width=0):
        reader = self.spark.read.options(**options)
        if form == "parquet":
            return reader.parquet(*paths)
        return reader.schema(", ".join(f"_c{n} string" for n in range(width))).csv(paths)

    def head(self, _, path, form, count):
        """The start of a file that only Spark can open."""
        if form == "csv":
            return {}, ["".join(row[0] + "\n" for row in self.spark.read.text(path).head(count)).encode()]
        import pyarrow as pa
        import pyarrow.parquet as pq

        for log in ("_delta_log", ".hoodie", "metadata"):
            place = self.context._jvm.org.apache.hadoop.fs.Path(path, log)
            if place.getFileSystem(self.context._jsc.hadoopConfiguration()).isDirectory(place):
                return {"isLogged": True}, []
        sink = pa.BufferOutputStream()
        pq.write_table(self.spark.read.parquet(path).limit(count).toArrow(), sink)
        return {}, [sink.getvalue()]

    def open(self, _, columns, **source):
        frame = self.read(**source).selectExpr(*columns)
        if source["form"] == "csv":
            frame = frame.cache()
        return {"frame": self.keep({"frame": frame}), "types": dict(frame.dtypes)}, []

    def distinct(self, _, frame, name, expression, most):
        """The values of an expression, with how many lines have each."""
        own = self.kept[frame]
        table = own["frame"].selectExpr(f"{expression} AS key").groupBy("key").count().limit(most).toArrow()
        own[name] = table["key"].combine_chunks()
        return {"values": [as_json(key) for key in own[name].to_pylist()], "counts": table["count"].to_pylist()}, []

    def latest(self, _, frame, expression, most):
        """The largest values of an expression, with how many lines have each."""
        times = self.kept[frame]["frame"].selectExpr(f"{expression} AS time").dropna()
        rows = times.groupBy("time").count().orderBy("time", ascending=False).limit(most).collect()
        return {"moments": [{"time": time, "lines": lines} for time, lines in rows]}, []

    def aggregate(self, _, frame, expression):
        return {"value": self.kept[frame]["frame"].selectExpr(expression).first()[0]}, []

    def shuffled(self, pieces, blocks):
        """Each piece is (block, (source, packet))."""
        gathered = pieces.partitionBy(blocks, int).mapPartitions(in_source_order)
        return {"collection": self.keep(gathered)}, []

    def deal(self, parts, frame, columns, blocks):
        own, given = self.kept[frame], self.given(parts[0])
        keys = self.context.broadcast([own["rows"], own["columns"]])
        lines, schema = own["frame"].selectExpr(*columns), "block long, source long, piece binary"
        pieces = lines.mapInArrow(lambda batches: deal_batches(batches, keys, given), schema)
        return self.shuffled(pieces.rdd.map(lambda row: (row[0], (row[1], row[2]))), blocks)

    def mapped(self, task, collections, given):
        blocks = self.kept[collections[0]]
        for other in collections[1:]:
            blocks = blocks.zip(self.kept[other]).map(lambda pair: pair[0] + pair[1])
        return blocks.mapPartitionsWithIndex(lambda block, own: [run_task(task, given, block, sum(own, []))])

    def derive(self, parts, task, collections):
        from pyspark import StorageLevel

        # Large arrays overflow an executor's default heap. On its disk they stay in the system's cache.
        made = self.mapped(task, collections, self.given(parts[0])).persist(StorageLevel.DISK_ONLY)
        return {"collection": self.keep(made)}, []

    def exchange(self, parts, task, collections, blocks):
        pieces = self.mapped(task, collections, self.given(parts[0]))
        return self.shuffled(pieces.mapPartitionsWithIndex(addressed), blocks)

    def collect(self, parts, task, collections):
        given = self.given(parts[0])
        results = self.mapped(task, collections, given).collect()
        given[1].destroy()
        return {}, sum(results, [])

    def write(self, parts, task, collections, columns, path):
        """The task gives rows as JSON."""
        rows = self.mapped(task, collections, self.given(parts[0])).flatMap(lambda own: json.loads(own[0]))
        self.spark.createDataFrame(rows, ", ".join(columns), verifySchema=False).write.parquet(path)
        return {}, []


def main():
    commands, answers, driver = os.fdopen(3, "rb"), os.fdopen(os.dup(3), "wb"), Driver()
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    while True:
        try:
            header, parts = receive(commands)
        except EOFError:
            return
        try:
            answer, results = getattr(driver, header.pop("command"))(parts, **header)
        except Exception as error:
            fault = re.search(FAULT + r"(\{.*\})", str(error))
            problem = json.loads(fault[1]) if fault else {"message": f"{type(error).__name__}: {error}"}
            answer, results = {"error": problem}, []
        send(answers, answer, results)
