"""ONNX models, beside Python's onnx."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.inputs import KOKORO, MINILM_ONNX, PIPER, SMOLLM2, Input, made
from harness.jobs import OUT, Command, Python, Row, Rust


def save(path: Path, tensors: list[Any], nodes: list[Any]) -> None:
    from onnx import helper, save_model

    save_model(helper.make_model(helper.make_graph(nodes, "main", [], [], tensors)), path)


@made("smollm2-f16.onnx")
def smollm2_f16(path: Path) -> None:
    from onnx.numpy_helper import from_array
    from safetensors.torch import load_file

    save(path, [from_array(it.half().numpy(), name) for name, it in load_file(SMOLLM2()).items()], [])


@made("minilm-typed.onnx")
def minilm_typed(path: Path) -> None:
    """Half the weights as f32 in `float_data`, and half as f16 in `int32_data`."""
    import onnx

    model = onnx.load(MINILM_ONNX())
    for index, tensor in enumerate(it for it in model.graph.initializer if it.data_type == it.FLOAT):
        values = onnx.numpy_helper.to_array(tensor).ravel()
        tensor.ClearField("raw_data")
        if index % 2:
            tensor.data_type = tensor.FLOAT16
            tensor.int32_data.extend(values.astype("f2").view("u2").tolist())
        else:
            tensor.float_data.extend(values.tolist())
    onnx.save(model, path)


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


def chain(count: int) -> Input:
    @made(f"chain-{count}.onnx")
    def write(path: Path) -> None:
        from onnx.helper import make_node

        kinds: list[tuple[str, list[str], dict[str, Any]]] = [
            ("Add", ["v0"], {}),
            ("Relu", [], {}),
            ("Transpose", [], {"perm": [0, 2, 1]}),
            ("Softmax", [], {"axis": -1}),
        ]
        nodes = [
            make_node(op, [f"v{n}", *more], [f"v{n + 1}"], f"/layer.{n // 4}/{op}", **attributes)
            for n in range(count)
            for op, more, attributes in [kinds[n % 4]]
        ]
        save(path, [], nodes)

    return write


def load(path: Path) -> Callable[[], object]:
    import onnx

    return lambda: onnx.load(path, load_external_data=False)


def listing(path: Path) -> Callable[[], object]:
    model: Callable[[], Any] = load(path)
    return lambda: [(it.name, it.data_type, tuple(it.dims)) for it in model().graph.initializer]


def arrays(path: Path) -> dict[str, Any]:
    import onnx

    return {it.name: onnx.numpy_helper.to_array(it) for it in onnx.load(path).graph.initializer}


def to_f32(path: Path) -> Callable[[], object]:
    load(path)
    return lambda: {name: array.astype("f4", copy=False) for name, array in arrays(path).items()}


def convert(path: Path) -> Callable[[], object]:
    from safetensors.numpy import save_file

    load(path)
    return lambda: save_file(arrays(path), OUT / "out.safetensors")


CONVERT = Command("convert {path} {out}/out.safetensors")

ROWS = [
    Row("list Kokoro", KOKORO, Rust("list"), "onnx", Python(listing), 100),
    Row("list Kokoro, command", KOKORO, Command("inspect {path}"), "onnx", Python(listing)),
    Row("list MiniLM in typed fields", minilm_typed, Rust("list"), "onnx", Python(listing), 100),
    Row("list 100,000 small initializers", small_tensors, Rust("list"), "onnx", Python(listing), 2),
    Row("list 5 GiB of external data", external, Rust("list")),
    Row("decode 100,000 nodes", chain(100_000), Rust("graph"), "onnx", Python(load), 2),
    Row("decode 1,000,000 nodes", chain(1_000_000), Rust("graph"), "onnx", Python(load), 2),
    Row("Kokoro to f32", KOKORO, Rust("to_f32"), "onnx", Python(to_f32), 10),
    Row("Kokoro to f32, OnnxReader", KOKORO, Rust("onnx_reader"), "onnx", Python(to_f32), 10),
    Row("Kokoro to f32, rested", KOKORO, Rust("to_f32"), "onnx", Python(to_f32), 1.5, rested=True),
    Row("SmolLM2 f16 ONNX to f32", smollm2_f16, Rust("to_f32"), "onnx", Python(to_f32), 10),
    Row("SmolLM2 f16 ONNX to f32, rested", smollm2_f16, Rust("to_f32"), "onnx", Python(to_f32), 1.5, True),
    Row("Piper to f32", PIPER, Rust("to_f32"), "onnx", Python(to_f32), 2),
    Row("MiniLM in typed fields to f32", minilm_typed, Rust("to_f32"), "onnx", Python(to_f32), 2),
    Row("100,000 small initializers to f32", small_tensors, Rust("to_f32"), "onnx", Python(to_f32), 2),
    Row("convert Kokoro", KOKORO, Rust("convert"), "onnx", Python(convert), 6),
    Row("convert Kokoro, command", KOKORO, CONVERT, "onnx", Python(convert), 6),
    Row("convert Kokoro, command, rested", KOKORO, CONVERT, "onnx", Python(convert), 1.5, rested=True),
    Row("convert 5 GiB of external data", external, Rust("convert"), runs=1),
]
