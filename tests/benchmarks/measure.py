import json
import os
import subprocess
import sys
import time
from typing import NamedTuple

# A child inherits its parent's peak memory, so a small process in between does the measuring.
METER = """
import json, os, subprocess, sys, time
started = time.perf_counter()
child = subprocess.Popen(sys.argv[1:])
_, status, used = os.wait4(child.pid, 0)
print(json.dumps([status, time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss]))
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    printed: str


def measure(arguments, environment, cwd):
    """Of `python arguments`, with its children."""
    command = [sys.executable, "-S", "-c", METER, sys.executable, *map(str, arguments)]
    result = subprocess.run(command, env=os.environ | environment, cwd=cwd, capture_output=True, text=True, check=True)
    printed, _, reading = result.stdout.rstrip().rpartition("\n")
    status, wall, cpu, peak = json.loads(reading)
    if status:
        sys.exit(f"{arguments} failed:\n{result.stderr[-3000:]}")
    return Cost(wall, cpu, peak / (2**20 if sys.platform == "darwin" else 2**10), printed)


def row(name, work, cost, unit=None, requests=0):
    in_units = f"{cost.wall / unit:.2f} / {cost.cpu / unit:.2f}" if unit else ""
    return name, work, f"{cost.wall:.2f} / {cost.cpu:.2f}", in_units, f"{cost.megabytes:.0f}", requests or ""


def yardstick(archive):
    """The CPU time that the standard library takes to parse every trajectory and manifest; the best of three."""

    def once():
        started = time.process_time()
        for name in ("trajectory.json", "manifest.json"):
            for path in archive.glob(f"runs/*/{name}"):
                json.loads(path.read_text(encoding="utf-8"))
        return time.process_time() - started

    return min(once() for _ in range(3))
