"""Time tensorhold beside its peers, and print a Markdown table. Each module in `rows` has a list `ROWS`."""

import argparse
import functools
import importlib
import pkgutil
import re
import statistics
from pathlib import Path

import rows

from harness.jobs import Job, Measured, Row, clear_output

REST_SECONDS = 5
RESTED_RUNS = 3
COLUMNS = ["job", "ours, ms", "peer", "peer, ms", "ratio", "goal", "our heap, MiB", "peer's memory, MiB"]


@functools.cache
def measure(job: Job, path: Path, runs: int, rested: bool) -> Measured:
    if not rested:
        return job.measure(path, runs, 0)
    # Brings the input into the page cache.
    for file in path.parent.iterdir():
        if file.is_file():
            with file.open("rb") as stream:
                while stream.read(1 << 20):
                    pass
    fresh = [job.measure(path, 1, REST_SECONDS) for _ in range(RESTED_RUNS)]
    return Measured([run.milliseconds[0] for run in fresh], fresh[0].peak_bytes)


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def mebibytes(measured: Measured) -> str:
    return "" if measured.peak_bytes is None else f"{measured.peak_bytes / 2**20:,.1f}"


def cells(row: Row) -> list[str]:
    ours = measure(row.ours, row.input(), row.runs, row.rested)
    our_time = statistics.median(ours.milliseconds)
    if row.peer is None:
        return [row.name, figure(our_time), "", "", "", "", mebibytes(ours), ""]
    peer = measure(row.peer, row.input(), row.runs, row.rested)
    peer_time = statistics.median(peer.milliseconds)
    ratio = peer_time / our_time
    goal = "" if row.goal is None else f"{row.goal:g}x" + (" **missed**" if ratio < row.goal else "")
    times = [figure(our_time), row.peer_name, figure(peer_time), f"{figure(ratio)}x"]
    return [row.name, *times, goal, mebibytes(ours), mebibytes(peer)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the rows whose `module: name` matches")
    parser.add_argument("--prepare", action="store_true", help="build and make the inputs, but time nothing")
    arguments = parser.parse_args()
    chosen = [
        row
        for module in pkgutil.iter_modules(rows.__path__)
        for row in importlib.import_module(f"rows.{module.name}").ROWS
        if re.search(arguments.pattern, f"{module.name}: {row.name}")
    ]
    for job in {type(job): job for row in chosen for job in (row.ours, row.peer) if job}.values():
        job.build()
    for row in chosen:
        row.input()
    if not arguments.prepare:
        print(f"| {' | '.join(COLUMNS)} |\n| --- | --: | --- |{' --: |' * 5}")
        for row in chosen:
            print(f"| {' | '.join(cells(row))} |", flush=True)
        clear_output()


if __name__ == "__main__":
    main()
