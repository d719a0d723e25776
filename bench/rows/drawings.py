"""Drawing graphs, beside Graphviz, whose `dot` must be installed."""

import contextlib
import subprocess
import time
from pathlib import Path

from harness.inputs import KOKORO, MINILM_ONNX, PIPER, Input, made
from harness.jobs import Command, Measured, Row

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
        return Measured(times, None)


def unfolded(model: Path) -> Input:
    @made(f"unfolded-{model.stem}-{model.stat().st_size}.dot")
    def write(path: Path) -> None:
        subprocess.run([SVG.program, "graph", model, "--all", "-o", path], check=True)

    return write


SVG, UNFOLDED = Command("graph {path} -o {out}/out.svg"), Command("graph {path} --all -o {out}/out.svg")
DOT, BGV = Command("graph {path} --all -o {out}/out.dot"), Command("graph {path} -o {out}/out.bgv")

ROWS = [
    Row("draw Piper, 6,423 nodes", PIPER, SVG),
    Row("draw Kokoro", KOKORO, SVG),
    Row("draw 1,000,000 nodes", layers(1_000_000), SVG, runs=1),
    Row("draw MiniLM unfolded", MINILM_ONNX, UNFOLDED, "dot", Graphviz(), 2, runs=3),
    Row(
        "draw Piper unfolded",
        PIPER,
        UNFOLDED,
        f"dot, stopped after {PATIENCE_SECONDS} s",
        Graphviz(),
        2,
        runs=1,
    ),
    *(
        Row(f"draw {count:,} nodes as {name}", layers(count), job, runs=1)
        for name, job in [("DOT", DOT), ("BGV", BGV)]
        for count in (100_000, 1_000_000)
    ),
]
