"""Measures a row in each state of the machine, and judges it against its goals."""

import functools
import os
import statistics
from collections.abc import Callable
from pathlib import Path

from harness.jobs import Job, Measured
from harness.row import Row

HEAD = (
    "| job | library | command | peers | ratio | goal | rested | heap, MiB |\n"
    "| --- | --: | --: | --- | --: | --: | --: | --: |"
)
REST_SECONDS = 5
RESTED_GOAL = 1.5
FRESH_RUNS = 3


def files_of(path: Path) -> list[Path]:
    return [file for file in path.parent.iterdir() if file.is_file()]


def read_through(file: Path) -> None:
    with file.open("rb") as stream:
        while stream.read(1 << 20):
            pass


def evict(file: Path) -> None:
    with file.open("rb") as stream:
        os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def fresh(job: Job, path: Path, before: Callable[[Path], None], rest_seconds: int) -> Measured:
    runs = []
    for _ in range(FRESH_RUNS):
        for file in files_of(path):
            before(file)
        runs.append(job.measure(path, 1, rest_seconds))
    return Measured([run.milliseconds[0] for run in runs], runs[0].peak_bytes)


@functools.cache
def measure(job: Job, path: Path, runs: int, cold: bool) -> Measured:
    return fresh(job, path, evict, 1) if cold else job.measure(path, runs, 0)


@functools.cache
def rested_time(job: Job, path: Path) -> float:
    return statistics.median(fresh(job, path, read_through, REST_SECONDS).milliseconds)


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def judged(text: str, is_missed: bool) -> str:
    return f"**{text} missed**" if is_missed else text


def ratio(peer: float, ours: float, goal: float | None) -> str:
    return judged(f"{figure(peer / ours)}x", goal is not None and peer / ours < goal)


def line(row: Row, rested: bool) -> str:
    path, task = row.input(), row.ours

    def time(job: Job) -> float:
        return statistics.median(measure(job, path, row.runs, row.cold).milliseconds)

    ours = task.library or task.command
    assert ours
    our_time, peers = time(ours), {name: time(job) for name, job in row.peers.items()}
    best = min(peers, key=peers.__getitem__, default=None)
    cells = [row.name, *(figure(time(job)) if job else "" for job in (task.library, task.command))]
    if best and task.command and row.command_goal:
        cells[2] += f" ({ratio(peers[best], time(task.command), row.command_goal)})"
    cells.append("; ".join(f"{name} {figure(time)}" for name, time in peers.items()))
    cells.append(ratio(peers[best], our_time, row.goal) if best else "")
    cells.append(f"{row.goal:g}x" if row.goal else "")
    if best and rested:
        our_time, peer_time = rested_time(ours, path), rested_time(row.peers[best], path)
        goal = min(row.goal or 0, RESTED_GOAL)
        cells.append(f"{figure(our_time)} ({ratio(peer_time, our_time, goal)})")
    else:
        cells.append("")
    heap, most = measure(ours, path, row.runs, row.cold).peak_bytes, task.most_heap_mib
    cells.append(judged(f"{heap / 2**20:.1f}", heap > most << 20) if heap and most else "")
    return f"| {' | '.join(cells)} |"
