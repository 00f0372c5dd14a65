"""Reads the arrays that bench/peer-files.mjs writes."""
import numpy as np


def read(folder, part, first=0, count=-1):
    types = {"rows": np.int32, "columns": np.int32, "values": np.float32}
    return [np.fromfile(f"{folder}/{part}-{key}", dtype, count, offset=4 * first) for key, dtype in types.items()]
