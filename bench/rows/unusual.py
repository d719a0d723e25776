"""Unusual inputs: tiny, very many, huge, ten times the usual size, and not in the page cache."""

from pathlib import Path

from harness.inputs import GPT2, KOKORO, made
from harness.jobs import REPOSITORY, Command
from harness.row import CONVERT, LIST, TO_F32, Row

from rows import checkpoints, onnx_models, other_formats
from rows.analysis import CHECK, STATS, matrix
from rows.onnx_models import CONVERTER, LISTERS, LOADERS, save


@made("external-5gib.onnx")
def external(path: Path) -> None:
    import numpy
    from onnx import TensorProto

    block, tensors = numpy.random.default_rng(0).random(1 << 26, numpy.float32), []
    with path.with_suffix(".data").open("wb") as data:
        for index in range(20):
            tensor = TensorProto(name=f"w{index}", data_type=1, dims=[8192, 8192], data_location=1)
            tensor.external_data.add(key="location", value=Path(data.name).name)
            tensor.external_data.add(key="offset", value=str(data.tell()))
            tensors.append(tensor)
            block.tofile(data)
    save(path, tensors, [])


@made("small-tensors.onnx")
def small_tensors(path: Path) -> None:
    import numpy
    from onnx.numpy_helper import from_array

    save(path, [from_array(numpy.full(64, n, "f4"), f"layers.{n}.bias") for n in range(100_000)], [])


@made("huge.safetensors")
def huge(path: Path) -> None:
    import torch
    from safetensors.torch import save_file

    save_file({"embedding": torch.randn(1 << 10, 1 << 12).bfloat16().repeat(1 << 8, 1)}, path)


def digits() -> Path:
    return REPOSITORY / "models/digits.onnx"


MANY, TINY, TINY_PT = matrix("f4", 8, 8, 100_000), matrix("f4", 8, 8, 4), checkpoints.many(4)
SAFETENSORS, TORCH = other_formats.SAFETENSORS, other_formats.TORCH

ROWS = [
    Row("list a tiny ONNX model", digits, LIST, LISTERS, 2, runs=101),
    Row("a tiny ONNX model to f32", digits, TO_F32, LOADERS, 2, runs=101),
    Row("list a safetensors file of 1 kB", TINY, LIST, SAFETENSORS, 1, runs=101),
    Row("list a .pt of 2 kB", TINY_PT, LIST, checkpoints.CANDLE, 2, runs=101),
    Row("list 100,000 ONNX tensors", small_tensors, LIST, LISTERS, 2),
    Row("100,000 ONNX tensors to f32", small_tensors, TO_F32, LOADERS, 2, runs=3),
    Row("convert 100,000 ONNX tensors", small_tensors, CONVERT, CONVERTER, 2, runs=3),
    Row("list 100,000 safetensors tensors", MANY, LIST, SAFETENSORS, 1),
    Row("one bf16 tensor of 2 GiB to f32", huge, TO_F32, TORCH, 2, runs=3),
    Row("statistics of that tensor", huge, STATS, runs=3),
    Row("list 5 GiB of ONNX external data", external, LIST),
    Row("those 5 GiB to f32", external, TO_F32, runs=1),
    Row("convert those 5 GiB", external, CONVERT, runs=1),
    Row("check those 5 GiB", external, CHECK, runs=1),
    Row("cold: list Kokoro", KOKORO, LIST, {"onnx": onnx_models.LISTERS["onnx"]}, 2, cold=True),
    Row(
        "cold: GPT-2 safetensors to f32", GPT2, TO_F32, TORCH | {"`cat`": Command("{path}", "cat")}, cold=True
    ),
]
