"""Time one Python peer, with its imports left out.

usage: peer.py MODULE FUNCTION PATH RUNS REST_SECONDS
"""

import importlib
import json
import resource
import sys
from pathlib import Path

from harness.jobs import timed


def peak_resident_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def main(module: str, function: str, path: str, runs: str, rest_seconds: str) -> None:
    work = getattr(importlib.import_module(module), function)(Path(path))
    before = peak_resident_bytes()
    times = timed(work, int(runs), int(rest_seconds))
    print(json.dumps({"milliseconds": times, "peak_bytes": peak_resident_bytes() - before}))


if __name__ == "__main__":
    main(*sys.argv[1:])
