"""GPT-2 from an S3 server on loopback, which shares the cores, beside a download that torch then loads."""

import atexit
import contextlib
import functools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from urllib.request import Request, urlopen

from harness import store
from harness.inputs import GPT2
from harness.jobs import OUT, Job, Measured, Python, Rust
from harness.row import Row, Task

from rows import checkpoints, other_formats


@functools.cache
def start_server() -> None:
    running = contextlib.ExitStack()
    running.enter_context(store.serving(GPT2(), checkpoints.gpt2_pt()))
    atexit.register(running.close)


@dataclass(frozen=True)
class Served:
    """A job on the input's copy in the store. The driver is given its address."""

    job: Rust | Python

    def build(self) -> None:
        self.job.build()
        store.install()

    def measure(self, path: Path, runs: int, rest_seconds: int) -> Measured:
        start_server()
        if isinstance(self.job, Python):
            return self.job.measure(path, runs, rest_seconds)
        return self.job.measure(store.address(path), runs, rest_seconds)


def download_and_load(path: Path) -> Callable[[], object]:
    client, copy = store.client(), OUT / path.name
    load = (checkpoints.to_f32 if path.suffix == ".pt" else other_formats.torch_to_f32)(copy)
    return lambda: (client.download_file(store.BUCKET, path.name, str(copy)), load())


def discard(path: Path) -> Callable[[], object]:
    """The server alone: two long ranges, read into a buffer that is used again."""
    url = store.client().generate_presigned_url("get_object", {"Bucket": store.BUCKET, "Key": path.name})
    half = path.stat().st_size // 2

    def drain(span: str) -> None:
        buffer = bytearray(1 << 20)
        with urlopen(Request(url, headers={"Range": f"bytes={span}"})) as reply:
            while reply.readinto(buffer):
                pass

    return lambda: list(ThreadPoolExecutor().map(drain, [f"0-{half - 1}", f"{half}-"]))


LOAD = Task(Served(Rust("to_f32")))
PEER: dict[str, Job] = {"boto3 + torch": Python(download_and_load)}

ROWS = [
    Row("safetensors to f32", GPT2, LOAD, PEER, 2, runs=5),
    Row(".pt to f32", checkpoints.gpt2_pt, LOAD, PEER, 2, runs=5),
    Row("the server alone, to a client that discards", GPT2, Task(Served(Python(discard))), runs=5),
]
