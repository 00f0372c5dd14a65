"""usage: to_parquet.py FOLDER. Saves the triplets as pyarrow does by default: 64-bit ids, Snappy, groups of a million rows."""
import os
import sys

import pyarrow as pa
import pyarrow.parquet as pq

import triplets

GROUP = 2**20
schema = pa.schema([("user", pa.int64()), ("item", pa.int64()), ("rating", pa.float32())])
for part in ("train", "test"):
    cells = os.path.getsize(f"{sys.argv[1]}/{part}-rows") // 4
    with pq.ParquetWriter(f"{sys.argv[1]}/{part}.parquet", schema) as writer:
        for first in range(0, cells, GROUP):
            writer.write_table(pa.table(triplets.read(sys.argv[1], part, first, GROUP), schema=schema))
