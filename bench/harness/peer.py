"""Time one Python peer, with its imports left out.

usage: peer.py MODULE FUNCTION PATH RUNS REST_SECONDS
"""

import importlib
import json
import sys
from pathlib import Path

from harness.jobs import timed


def main(module: str, function: str, path: str, runs: str, rest_seconds: str) -> None:
    work = getattr(importlib.import_module(module), function)(Path(path))
    print(json.dumps({"milliseconds": timed(work, int(runs), int(rest_seconds))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
