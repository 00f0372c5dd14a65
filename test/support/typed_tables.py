"""Writes typed tables with pyarrow, and compares them with what pcmf makes of them.

usage: typed_tables.py write|compare FOLDER, where FOLDER/tables.json has each table's columns as types and whole numbers.
"""

import decimal
import json
import sys
import uuid

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

decimal.getcontext().prec = 80
LEVELS = ["mid", "unused", "low", "high"]


def counts(type, unit=1, start=0):
    storage = pa.int32() if type.bit_width == 32 else pa.int64()
    return lambda values: pa.array([n if n is None else start + unit * n for n in values], storage).cast(type)


def each(type, make):
    return lambda values: pa.array([n if n is None else make(n) for n in values], type)


def categorical(levels, ordered):
    return lambda values: pa.DictionaryArray.from_arrays(
        pa.array([n if n is None else [0, 2, 3][n % 3] for n in values], pa.int8()), levels, ordered=ordered
    )


TYPES = {
    "int8": each(pa.int8(), lambda n: n % 256 - 128),
    "uint8": each(pa.uint8(), lambda n: 200 + n % 56),
    "int16": each(pa.int16(), lambda n: 3 * n - 1000),
    "uint32": each(pa.uint32(), lambda n: 2**32 - 1 - n),
    "int64": each(pa.int64(), lambda n: 2**40 + n),
    "long id": each(pa.int64(), lambda n: 2**62 + n),
    "unsigned id": each(pa.uint64(), lambda n: 2**64 - 1 - n),
    "float16": each(pa.float16(), lambda n: n / 8),
    "float32": each(pa.float32(), lambda n: n / 7),
    "float64": each(pa.float64(), lambda n: n / 7e9),
    "cents": each(pa.decimal128(10, 2), lambda n: decimal.Decimal(n - 300).scaleb(-2)),
    "wide decimal": each(pa.decimal128(38, 18), lambda n: decimal.Decimal(n * 10**18 + 123456789012345678).scaleb(-18)),
    "decimal id": each(pa.decimal128(38, 0), lambda n: decimal.Decimal(10**30 + n)),
    "boolean": each(pa.bool_(), lambda n: n % 2 == 0),
    "date": counts(pa.date32(), start=-200),
    "milliseconds": counts(pa.timestamp("ms"), 3_600_001, 17 * 10**11),
    "zoned": counts(pa.timestamp("us", "Europe/Oslo"), 3_600_000_001, 17 * 10**14),
    "nanoseconds": counts(pa.timestamp("ns", "UTC"), 3_600_000_000_001, -(10**15)),
    "duration": counts(pa.duration("us"), 1_000_001),
    "time of day": counts(pa.time64("us"), 1_000_001),
    "word": each(pa.string(), lambda n: ["=red", " green", "NA", "Blue", "blue"][n % 5]),
    "digits": each(pa.large_string(), lambda n: f"{n}.50"),
    "text id": each(pa.string(), lambda n: f"{n:05}"),
    "binary id": each(pa.binary(), lambda n: (n + 200).to_bytes(4, "big")),
    "uuid": each(pa.uuid(), lambda n: uuid.uuid5(uuid.NAMESPACE_OID, str(n)).bytes),
    "categorical": categorical(["7", "0", "10", "3"], False),
    "ordered": categorical(LEVELS, True),
    "list": each(pa.list_(pa.string()), lambda n: LEVELS[: n % 3]),
    "numbers": each(pa.list_(pa.int16()), lambda n: [1, 2, 3][: n % 4]),
    "struct": each(pa.struct({"a": pa.decimal128(20, 2), "b": pa.binary()}), lambda n: (decimal.Decimal(n), b"\xff")),
    "map": each(pa.map_(pa.int32(), pa.string()), lambda n: [(n, "a"), (n - 1, None)][: n % 3]),
}


def table_of(columns):
    return pa.table({name: TYPES[type](values) for name, type, values in columns})


def save(table, path):
    if path.endswith("parquet"):
        pq.write_table(table, path, row_group_size=17, write_page_checksum=True)
    else:
        pyarrow.feather.write_feather(table, path, chunksize=17)


def load(path):
    return pq.read_table(path) if path.endswith("parquet") else pyarrow.feather.read_table(path)


def exact(column):
    """Python's own times have no nanoseconds."""
    return (column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column).to_pylist()


def differences(given, other, filled):
    filled.validate(full=True)
    if not filled.schema.equals(given.schema):
        yield f"the schema is {filled.schema}, not {given.schema}"
        return
    if sorted(map(str, exact(filled["id"]))) != sorted({*map(str, exact(given["id"]) + exact(other["id"]))}):
        yield "the ids differ"
    for name in given.column_names:
        for row, (before, after) in enumerate(zip(exact(given[name]), exact(filled[name]))):
            if before is not None and before != after:
                yield f"{name}, row {row}: {before!r} became {after!r}"
        if pa.types.is_dictionary(given[name].type) and given[name].chunk(0).dictionary != filled[name].chunk(0).dictionary:
            yield f"{name} has the levels {filled[name].chunk(0).dictionary}"
        if filled[name].null_count > 0 and not name.startswith(("struct", "map")):
            yield f"{name} has gaps"


if __name__ == "__main__":
    task, folder = sys.argv[1:]
    found = []
    for name, (columns, other) in json.load(open(f"{folder}/tables.json")).items():
        if task == "write":
            save(table_of(columns), f"{folder}/{name}")
            save(table_of(other), f"{folder}/other-{name}")
        else:
            tables = [load(f"{folder}/{prefix}{name}") for prefix in ("", "other-", "filled-")]
            found += [f"{name}: {difference}" for difference in differences(*tables)]
    print(json.dumps(found))
