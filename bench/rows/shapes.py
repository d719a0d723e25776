"""Shape inference, beside onnx's. Both sides start from the file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.inputs import KOKORO, MINILM_ONNX, Input, made
from harness.jobs import Command, Job, Python, Rust
from harness.row import Row, Task


def stripped(name: str, source: Input) -> Input:
    @made(f"{name}-stripped.onnx")
    def write(path: Path) -> None:
        """Each weight becomes an input of the same type and shape."""
        import onnx

        model = onnx.load(source())
        graph = model.graph
        for weight in [it for it in graph.initializer if it.ByteSize() > 1024]:
            graph.input.append(onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims))
            graph.initializer.remove(weight)
        del graph.value_info[:]
        onnx.save(model, path)

    return write


def layers(count: int) -> Input:
    @made(f"layers-{count}.onnx")
    def write(path: Path) -> None:
        """Layers of ten nodes that split into heads by a computed shape, and join again."""
        import numpy
        from onnx import TensorProto, helper, numpy_helper, save_model

        steps: list[tuple[str, list[int | str], dict[str, Any]]] = [
            ("MatMul", [0, "weight"], {}),
            ("Shape", [1], {}),
            ("Gather", [2, "leading"], {}),
            ("Concat", [3, "heads"], {"axis": 0}),
            ("Reshape", [1, 4], {}),
            ("Transpose", [5], {"perm": [0, 1, 3, 2]}),
            ("Softmax", [6], {"axis": -1}),
            ("Reshape", [7, 2], {}),
            ("Add", [8, 0], {}),
            ("Relu", [9], {}),
        ]
        nodes = []
        for n in range(count):
            op, sources, attributes = steps[n % 10]
            inputs = [it if isinstance(it, str) else f"v{n - n % 10 + it}" for it in sources]
            nodes.append(helper.make_node(op, inputs, [f"v{n + 1}"], f"/layer.{n // 10}/{op}", **attributes))
        stored = {"weight": numpy.ones((64, 64), "f4"), "leading": [0, 1], "heads": [-1, 16]}
        tensors = [numpy_helper.from_array(numpy.array(values), name) for name, values in stored.items()]
        first = helper.make_tensor_value_info("v0", TensorProto.FLOAT, ["batch", "seq", 64])
        last = helper.make_tensor_value_info(f"v{count}", TensorProto.FLOAT, None)
        save_model(helper.make_model(helper.make_graph(nodes, "main", [first], [last], tensors)), path)

    return write


def infer(path: Path) -> Callable[[], object]:
    from onnx.shape_inference import infer_shapes

    return lambda: infer_shapes(path.read_bytes(), data_prop=True)


MINILM, SPEECH = stripped("minilm", MINILM_ONNX), stripped("kokoro", KOKORO)
SHAPES = Task(Rust("shapes"), Command("shapes {path}"))
ONNX: dict[str, Job] = {"onnx": Python(infer)}

ROWS = [
    Row("MiniLM, weights stripped", MINILM, SHAPES, ONNX, 2, rested=True, runs=31),
    Row("Kokoro, weights stripped", SPEECH, SHAPES, ONNX, 2, rested=True, runs=31),
    Row("100,000 nodes", layers(100_000), SHAPES, ONNX, 5, 5, rested=True),
    Row("1,000,000 nodes", layers(1_000_000), SHAPES, runs=3),
]
