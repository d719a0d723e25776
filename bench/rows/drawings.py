"""Drawing graphs, beside Graphviz, whose `dot` must be installed."""

import contextlib
import subprocess
import time
from pathlib import Path

from harness.inputs import KOKORO, MINILM_ONNX, PIPER, Input, made
from harness.jobs import Command, Measured
from harness.row import Row, Task

from rows.shapes import layers

PATIENCE_SECONDS = 20


class Graphviz:
    """`dot` lays out our unfolded DOT of the input. Writing that is not timed."""

    def build(self) -> None:
        """There is nothing to build."""

    def measure(self, path: Path, runs: int, rest_seconds: int) -> Measured:
        command, times = ["dot", "-Tsvg", str(unfolded(path)())], []
        for _ in range(runs):
            started = time.perf_counter()
            with contextlib.suppress(subprocess.TimeoutExpired):
                subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE_SECONDS)
            times.append((time.perf_counter() - started) * 1000)
        return Measured(times)


def unfolded(model: Path) -> Input:
    @made(f"unfolded-{model.stem}-{model.stat().st_size}.dot")
    def write(path: Path) -> None:
        subprocess.run([Command.program, "graph", model, "--all", "-o", path], check=True)

    return write


def graph(arguments: str) -> Task:
    return Task(None, Command(f"graph {{path}} {arguments}"))


SVG, UNFOLDED = graph("-o {out}/out.svg"), graph("--all -o {out}/out.svg")
DOT, BGV = graph("--all -o {out}/out.dot"), graph("-o {out}/out.bgv")

ROWS = [
    Row("Piper, 6,423 nodes", PIPER, SVG),
    Row("Kokoro", KOKORO, SVG),
    Row("1,000,000 nodes", layers(1_000_000), SVG, runs=1),
    Row("MiniLM unfolded", MINILM_ONNX, UNFOLDED, {"dot": Graphviz()}, 2, runs=3),
    Row("Piper unfolded", PIPER, UNFOLDED, {"dot, stopped at": Graphviz()}, 2, runs=1),
    *(
        Row(f"{count:,} nodes as {name}", layers(count), task, runs=1)
        for name, task in [("DOT", DOT), ("BGV", BGV)]
        for count in (100_000, 1_000_000)
    ),
]
