"""ONNX models, beside Python's onnx and tract."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.inputs import KOKORO, MINILM_ONNX, PIPER, SMOLLM2, Input, made
from harness.jobs import OUT, Job, Python, Rust
from harness.row import CONVERT, LIST, TO_F32, Row, Task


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


GRAPH = Task(Rust("graph"))
LISTERS: dict[str, Job] = {"onnx": Python(listing), "tract": Rust("tract_list")}
DECODERS: dict[str, Job] = {"onnx": Python(load), "tract": Rust("tract_list")}
LOADERS: dict[str, Job] = {"onnx": Python(to_f32), "tract": Rust("tract_to_f32")}
ONNX: dict[str, Job] = {"onnx": Python(to_f32)}
CONVERTER: dict[str, Job] = {"onnx": Python(convert)}

ROWS = [
    Row("list Kokoro", KOKORO, LIST, LISTERS, 100, rested=True),
    Row("list MiniLM in typed fields", minilm_typed, LIST, LISTERS, 100, rested=True),
    Row("decode 100,000 nodes", chain(100_000), GRAPH, DECODERS, 2, rested=True),
    Row("decode 1,000,000 nodes", chain(1_000_000), GRAPH, DECODERS, 2, runs=3),
    Row("Kokoro to f32", KOKORO, TO_F32, LOADERS, 10, rested=True),
    Row("Kokoro to f32, by `OnnxReader`", KOKORO, Task(Rust("onnx_reader")), LOADERS, 10),
    Row("SmolLM2 f16 to f32", smollm2_f16, TO_F32, LOADERS, 10, rested=True),
    Row("Piper to f32", PIPER, TO_F32, LOADERS, 2),
    Row("MiniLM in typed fields to f32", minilm_typed, TO_F32, ONNX, 2),
    Row("convert Kokoro", KOKORO, CONVERT, CONVERTER, 6, 6, rested=True),
]
