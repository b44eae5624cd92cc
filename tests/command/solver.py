"""A solver for the tests of `ifc run`: solver.py RESULT MESH A B [HABIT].

It notes in journal.txt each run that it finishes.
"""

import math
import os
import signal
import subprocess
import sys
import time

result, mesh, a, b, *habit = sys.argv[1:]
nodes, a, b = int(mesh), float(a), float(b)
if "crash" in habit and a > 0.8:
    print("the iterations diverged", flush=True)
    os.kill(os.getpid(), signal.SIGKILL)
if "hang" in habit and a > 0.8:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    helper = subprocess.Popen(["sleep", "600"], start_new_session=True)
    with open("hanging.txt", "a") as file:
        print(os.getpid(), helper.pid, file=file)
    helper.wait()
if "slow" in habit:
    time.sleep(0.15)
values = [2 + math.sin(4 * a * i / (nodes - 1) + 2 * b) + a / nodes**2 for i in range(nodes)]
if "nan" in habit and a > 0.8:
    values[1] = math.nan
with open(result, "w") as file:
    print(
        "x,T",
        *(f"{i / (nodes - 1)},{value}" for i, value in enumerate(values)),
        sep="\n",
        file=file,
    )
with open("journal.txt", "a") as file:
    print(*sys.argv[2:], sep="\t", file=file)
