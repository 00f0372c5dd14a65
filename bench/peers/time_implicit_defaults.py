"""usage: time_implicit_defaults.py FOLDER

Prints the seconds of a fit with implicit's defaults, and of the top 10 for all its users in one call.
"""
import json
import sys
import time

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from triplets import read

rows, columns, _ = read(sys.argv[1], "train")
pairs = csr_matrix((np.ones(len(rows), np.float32), (rows, columns)))
model = AlternatingLeastSquares(num_threads=1, random_state=0)
start = time.perf_counter()
model.fit(pairs, show_progress=False)
times = {"fit": time.perf_counter() - start}
if "--lists" in sys.argv:
    start = time.perf_counter()
    model.recommend(np.arange(pairs.shape[0]), pairs, N=10)
    times["lists"] = time.perf_counter() - start
print(json.dumps(times))
