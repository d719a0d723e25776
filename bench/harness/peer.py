"""Time one Python peer, with its imports left out.

usage: peer.py MODULE FUNCTION PATH RUNS REST_SECONDS
"""

import importlib
import json
import resource
import sys
import time
from pathlib import Path

from harness.jobs import clear_output


def peak_resident_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def main(module: str, function: str, path: str, runs: str, rest_seconds: str) -> None:
    work = getattr(importlib.import_module(module), function)(Path(path))
    before, times, peak = peak_resident_bytes(), [], None
    for _ in range(int(runs)):
        clear_output()
        time.sleep(int(rest_seconds))
        started = time.perf_counter()
        result = work()
        times.append((time.perf_counter() - started) * 1000)
        del result
        peak = peak or peak_resident_bytes() - before
    print(json.dumps({"milliseconds": times, "peak_bytes": peak}))


if __name__ == "__main__":
    main(*sys.argv[1:])
