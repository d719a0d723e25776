"""The ways to run one side of a comparison. Each runs in a process of its own."""

import functools
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from harness.inputs import WORK

REPOSITORY = Path(__file__).resolve().parents[2]
# Jobs write their output in here. It is emptied before each run, outside the time.
OUT = WORK / "out"
# Long enough for the page cache, the allocator and the free memory of a virtual machine to settle.
WARM_UP_SECONDS = 1.5
# A quick job is timed for twice as long as that, so that a slow moment does not move its median.
MOST_RUNS = 51


@dataclass(frozen=True)
class Measured:
    milliseconds: list[float]
    # The most heap that a job of the driver held.
    peak_bytes: int | None = None


class Job(Hashable, Protocol):
    def build(self) -> None: ...

    def measure(self, path: Path, runs: int, rest_seconds: int) -> Measured: ...


def clear_output() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)


def timed(work: Callable[[], object], runs: int, rest_seconds: int) -> list[float]:
    """The milliseconds of each run, without freeing its result. Runs without rest come after a warm-up."""

    def run() -> float:
        clear_output()
        time.sleep(rest_seconds)
        started = time.perf_counter()
        _result = work()
        return (time.perf_counter() - started) * 1000

    warming, warm_ups = time.perf_counter(), 0
    while not rest_seconds and time.perf_counter() - warming < WARM_UP_SECONDS:
        run()
        warm_ups += 1
    return [run() for _ in range(max(runs, min(2 * warm_ups - 1, MOST_RUNS)))]


def cargo_build(manifest: Path, *arguments: str) -> None:
    places = ["--manifest-path", str(manifest), "--target-dir", str(WORK / "target")]
    subprocess.run(["cargo", "build", "--release", "--quiet", *places, *arguments], check=True)


def report_of(*command: object) -> Measured:
    report = subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout
    return Measured(**json.loads(report.splitlines()[-1]))


@dataclass(frozen=True)
class Rust:
    """A job of the driver, a crate of its own that has cargo's default release profile."""

    job: str

    def build(self) -> None:
        cargo_build(REPOSITORY / "bench/driver/Cargo.toml")

    def measure(self, path: Path | str, runs: int, rest_seconds: int) -> Measured:
        return report_of(WORK / "target/release/driver", self.job, path, OUT, runs, rest_seconds)


@dataclass(frozen=True)
class Python:
    """A function that imports what it needs and loads what is not timed, and returns the work to time."""

    prepare: Callable[[Path], Callable[[], object]]

    def build(self) -> None:
        """There is nothing to build."""

    def measure(self, path: Path, runs: int, rest_seconds: int) -> Measured:
        module, name = self.prepare.__module__, self.prepare.__name__
        return report_of(sys.executable, "-m", "harness.peer", module, name, path, runs, rest_seconds)


@dataclass(frozen=True)
class Command:
    """A whole run of a program, with `{path}` and `{out}` filled in among its arguments."""

    arguments: str
    program: str = str(WORK / "target/release/tensorhold")

    def build(self) -> None:
        cargo_build(REPOSITORY / "Cargo.toml", "--package", "tensorhold-cli")

    def measure(self, path: Path, runs: int, rest_seconds: int) -> Measured:
        command = [self.program, *(word.format(path=path, out=OUT) for word in self.arguments.split())]
        run = functools.partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
        return Measured(timed(run, runs, rest_seconds))
