"""Statistics, column sums and diff, beside torch and NumPy."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.inputs import GPT2, Input, made
from harness.jobs import Command, Job, Python, Rust
from harness.row import Row, Task


def matrix(dtype: str, rows: int = 16384, columns: int = 4096, count: int = 1) -> Input:
    @made(f"{count}x{rows}x{columns}-{dtype}.safetensors")
    def write(path: Path) -> None:
        import numpy
        from safetensors.numpy import save_file

        values = numpy.random.default_rng(0).standard_normal((count, rows, columns), "f4") * 20
        save_file({f"m{index}": part.astype(dtype) for index, part in enumerate(values)}, path)

    return write


def gpt2_pair(name: str, is_changed: bool) -> Input:
    """GPT-2 as `other`, beside a copy. A changed copy has each value a little off."""

    @made(name)
    def write(path: Path) -> None:
        from safetensors.torch import load_file, save_file

        path.with_name("other").write_bytes(GPT2().read_bytes())
        factor = 1.00001 if is_changed else 1
        save_file({name: tensor * factor for name, tensor in load_file(GPT2()).items()}, path)

    return write


def in_memory(path: Path) -> list[Any]:
    from safetensors.torch import load_file

    return [tensor.clone() for tensor in load_file(path).values()]


def torch_stats(path: Path) -> Callable[[], object]:
    """Only the range, the mean and the spread, of tensors that are in memory already."""
    import torch

    tensors = in_memory(path)
    return lambda: [(torch.aminmax(it), it.mean(), it.std()) for it in map(torch.Tensor.float, tensors)]


def torch_sums(path: Path) -> Callable[[], object]:
    (tensor,) = in_memory(path)
    return lambda: tensor.sum(0)


def numpy_sums(path: Path) -> Callable[[], object]:
    array = in_memory(path)[0].numpy()
    return lambda: array.sum(0, "i4" if array.dtype == "i1" else "f4")


def torch_allclose(path: Path) -> Callable[[], object]:
    import torch
    from safetensors.torch import load_file

    def compare() -> object:
        a, b = load_file(path), load_file(path.with_name("other"))
        return [torch.allclose(a[name], b[name], rtol=1e-3, atol=1e-4) for name in a]

    return compare


STATS = Task(Rust("stats"), Command("stats {path} --json"), 128)
SUMS = Task(Rust("column_sums"), Command("stats {path} --column-sums m0 --json"), 128)
DIFF = Task(Rust("diff"), Command("diff {path} {path.parent}/other --atol 1e-4 --rtol 1e-3"), 128)
CHECK = Task(Rust("check"), Command("check {path}"), 128)
TORCH: dict[str, Job] = {"torch": Python(torch_stats)}
ADDERS: dict[str, Job] = {"NumPy": Python(numpy_sums), "torch": Python(torch_sums)}
ALLCLOSE: dict[str, Job] = {"torch": Python(torch_allclose)}
F32, F16, I8 = matrix("f4"), matrix("f2"), matrix("i1")
TALL, TINY = matrix("f4", 1 << 24, 3), matrix("f4", 8, 8, 20_000)
SAME, CHANGED = gpt2_pair("gpt2-same", False), gpt2_pair("gpt2-changed", True)

ROWS = [
    Row("statistics, 16384 x 4096 f32", F32, STATS, TORCH, 2.5, rested=True),
    Row("statistics, the same as f16", F16, STATS, TORCH, 10, rested=True),
    Row("statistics, the same as i8", I8, STATS, TORCH, 15, rested=True),
    Row("statistics, 20,000 tensors of 8 x 8", TINY, STATS, TORCH, 2),
    Row("column sums, 16384 x 4096 f32", F32, SUMS, ADDERS, 1, rested=True),
    Row("column sums, the same as f16", F16, SUMS, ADDERS, 2, rested=True),
    Row("column sums, the same as i8", I8, SUMS, ADDERS, 2, rested=True),
    Row("column sums, 16,777,216 x 3 f32", TALL, SUMS, ADDERS, 2),
    Row("diff two equal GPT-2 files", SAME, DIFF, ALLCLOSE, 5, 5, runs=3),
    Row("diff two close GPT-2 files", CHANGED, DIFF, ALLCLOSE, 5, 5, runs=3),
    Row("check GPT-2", GPT2, CHECK),
]
