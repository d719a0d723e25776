"""PyTorch checkpoints and NeMo archives, beside torch, tarfile and candle."""

import io
import tarfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.inputs import GPT2, Input, made
from harness.jobs import OUT, Job, Python, Rust
from harness.row import CONVERT, LIST, TO_F32, Row

WEIGHTS = "./model_weights.ckpt"


def gpt2_weights() -> dict[str, Any]:
    from safetensors.torch import load_file

    return {name: tensor.clone() for name, tensor in load_file(GPT2()).items()}


@made("gpt2.pt")
def gpt2_pt(path: Path) -> None:
    import torch

    torch.save(gpt2_weights(), path)


def pack(archive: tarfile.TarFile) -> None:
    config, member = b"target: gpt2.Model\n", tarfile.TarInfo("./model_config.yaml")
    member.size = len(config)
    with archive:
        archive.addfile(member, io.BytesIO(config))
        archive.add(gpt2_pt(), WEIGHTS)


@made("gpt2.nemo")
def gpt2_nemo(path: Path) -> None:
    pack(tarfile.open(path, "w"))


@made("gpt2-gzip.nemo")
def gpt2_gzip(path: Path) -> None:
    pack(tarfile.open(path, "w:gz", compresslevel=6))


@made("gpt2-transposed.pt")
def transposed(path: Path) -> None:
    import torch

    torch.save({name: tensor.T for name, tensor in gpt2_weights().items() if tensor.ndim == 2}, path)


@made("channels-last.pt")
def channels_last(path: Path) -> None:
    """Filters of the sizes that a ResNet's 3 x 3 convolutions have."""
    import torch

    filters = [torch.randn(width, width, 3, 3) for width in (64, 128, 256, 512) for _ in range(8)]
    torch.save({f"conv{n}": it.to(memory_format=torch.channels_last) for n, it in enumerate(filters)}, path)


def many(count: int) -> Input:
    @made(f"tensors-{count}.pt")
    def write(path: Path) -> None:
        import torch

        torch.save({f"layers.{n}.bias": torch.zeros(64) for n in range(count)}, path)

    return write


def load(path: Path) -> Callable[[], dict[str, Any]]:
    import torch

    def from_archive() -> dict[str, Any]:
        # One pass into memory is several times faster than letting torch seek in a gzip stream.
        with tarfile.open(path) as archive:
            weights = archive.extractfile(next(member for member in archive if member.name == WEIGHTS))
            assert weights
            return torch.load(io.BytesIO(weights.read()), weights_only=True)

    return from_archive if path.suffix == ".nemo" else lambda: torch.load(path, weights_only=True)


def to_f32(path: Path) -> Callable[[], object]:
    state = load(path)
    return lambda: {name: tensor.float().contiguous() for name, tensor in state().items()}


def contiguous(path: Path) -> Callable[[], object]:
    """Only the rearranging is timed, not the loading."""
    state = load(path)()
    return lambda: {name: tensor.contiguous() for name, tensor in state.items()}


def convert(path: Path) -> Callable[[], object]:
    from safetensors.torch import save_file

    state = load(path)
    return lambda: save_file(state(), OUT / "out.safetensors")


CANDLE: dict[str, Job] = {"candle": Rust("candle_list_pt")}
TORCH: dict[str, Job] = {"torch": Python(to_f32)}
UNPACK: dict[str, Job] = {"tarfile + torch": Python(to_f32)}
REARRANGE: dict[str, Job] = {"torch's `.contiguous()` alone": Python(contiguous)}

ROWS = [
    Row("list GPT-2 .pt", gpt2_pt, LIST, CANDLE, 2, rested=True, runs=51),
    Row("list GPT-2 .nemo", gpt2_nemo, LIST, UNPACK, 100, rested=True),
    Row("list a .pt of 10,000 tensors", many(10_000), LIST, CANDLE, 2),
    Row("list a .pt of 100,000 tensors", many(100_000), LIST, CANDLE, 2, runs=3),
    Row("GPT-2 .pt to f32", gpt2_pt, TO_F32, TORCH, 3, rested=True),
    Row("GPT-2 .nemo to f32", gpt2_nemo, TO_F32, UNPACK, 6, rested=True),
    Row("GPT-2 gzipped .nemo to f32", gpt2_gzip, TO_F32, UNPACK, 2, rested=True, runs=3),
    Row("transposed .pt to f32", transposed, TO_F32, TORCH, 2),
    Row("the same, with torch's loading not timed", transposed, TO_F32, REARRANGE, 2),
    Row("channels-last .pt to f32", channels_last, TO_F32, TORCH, 2),
    Row("the same, with torch's loading not timed", channels_last, TO_F32, REARRANGE, 2),
    Row("convert GPT-2 .pt", gpt2_pt, CONVERT, {"torch": Python(convert)}, 2, 2, rested=True),
    Row("convert GPT-2 .nemo", gpt2_nemo, CONVERT, {"tarfile + torch": Python(convert)}, 5, 5, rested=True),
    Row("convert GPT-2 gzipped .nemo", gpt2_gzip, CONVERT, {"tarfile + torch": Python(convert)}, runs=1),
]
