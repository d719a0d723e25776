"""safetensors, GGUF and NumPy, each beside the fastest library that reads it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.inputs import GPT2, SMOLLM2, Input, made
from harness.jobs import OUT, Command, Job, Python, Rust
from harness.row import LIST, TO_F32, Row, Task


def gpt2_arrays() -> dict[str, Any]:
    from safetensors.numpy import load_file

    return dict(load_file(GPT2()))


def gpt2_gguf(kind_name: str) -> Input:
    """GPT-2's matrices in one block type, with a vocabulary of its size.

    The gguf package cannot quantize to the K types, so their blocks are noise with small scales.
    """

    @made(f"gpt2-{kind_name.lower()}.gguf")
    def write(path: Path) -> None:
        import gguf
        import numpy

        kind, random = gguf.GGMLQuantizationType[kind_name], numpy.random.default_rng(0)
        writer = gguf.GGUFWriter(path, "gpt2")
        writer.add_token_list([f"token{number}" for number in range(50257)])
        for name, array in gpt2_arrays().items():
            if array.ndim != 2:
                writer.add_tensor(name, array)
            elif kind_name.endswith("_K"):
                shape = gguf.quant_shape_to_byte_shape(array.shape, kind)
                writer.add_tensor(name, random.integers(4, 60, shape, "u1"), raw_dtype=kind)
            else:
                writer.add_tensor(name, gguf.quantize(array, kind), raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()

    return write


@made("gpt2.npz")
def gpt2_npz(path: Path) -> None:
    import numpy

    numpy.savez(path, **gpt2_arrays())


@made("gpt2-deflated.npz")
def gpt2_deflated_npz(path: Path) -> None:
    import numpy

    numpy.savez_compressed(path, **gpt2_arrays())


def torch_to_f32(path: Path) -> Callable[[], object]:
    import torch
    from safetensors.torch import load_file

    return lambda: {name: it.to(torch.float32, copy=True) for name, it in load_file(path).items()}


def torch_to_f16_file(path: Path) -> Callable[[], object]:
    from safetensors.torch import load_file, save_file

    return lambda: save_file({name: it.half() for name, it in load_file(path).items()}, OUT / "out")


def numpy_load(path: Path) -> Callable[[], object]:
    import numpy

    return lambda: dict(numpy.load(path))


TO_F16 = Task(None, Command("convert {path} {out}/out.safetensors --dtype f16"))
SAFETENSORS: dict[str, Job] = {"safetensors": Rust("safetensors_list")}
TORCH: dict[str, Job] = {"torch": Python(torch_to_f32)}
CANDLE: dict[str, Job] = {"candle": Rust("candle_gguf_to_f32")}
NUMPY: dict[str, Job] = {"NumPy": Python(numpy_load)}
Q8_0 = gpt2_gguf("Q8_0")

ROWS = [
    Row("list GPT-2 safetensors", GPT2, LIST, SAFETENSORS, 1, rested=True, runs=101),
    Row("list GPT-2 Q8_0 GGUF", Q8_0, LIST, {"candle": Rust("candle_list_gguf")}, 2, rested=True, runs=101),
    Row("GPT-2 safetensors to f32", GPT2, TO_F32, TORCH, 3, rested=True),
    Row("SmolLM2 bf16 safetensors to f32", SMOLLM2, TO_F32, TORCH, 3, rested=True),
    *(
        Row(f"GPT-2 {kind} to f32", gpt2_gguf(kind), TO_F32, CANDLE, goal, rested=goal == 8, runs=5)
        for kind, goal in [("Q8_0", 8), ("Q4_0", 8), ("Q4_K", 4), ("Q6_K", 4)]
    ),
    Row("GPT-2 .npz to f32", gpt2_npz, TO_F32, NUMPY, 2),
    Row("GPT-2 deflated .npz to f32", gpt2_deflated_npz, TO_F32, NUMPY, 2, runs=3),
    Row("convert GPT-2 safetensors to f16", GPT2, TO_F16, {"torch": Python(torch_to_f16_file)}, 2),
]
