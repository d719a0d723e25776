"""Compare the formulas of `tensorhold shapes` with the shapes that onnxruntime really produces.

usage: check_shapes.py [--verbose] [--peers] BINARY MODEL.onnx...

Each model runs at three input sizes, one of them with sizes of 1, and with every value as an output.
A value depends on the data if its shape changes between runs at one size. Exits 0 if nothing is wrong
and 95% of the other values of each model are resolved. --peers also grades onnx's inference and
onnxruntime's symbolic script.
"""

import argparse
import json
import math
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

Shapes = dict[str, list[int | str | None] | None]
Run = tuple[dict[str, int], dict[str, tuple[int, ...]]]

SIZES = [
    {"batch": 1, "height": 33, "width": 48, "past": 1, "other": 1},
    {"batch": 2, "height": 96, "width": 67, "past": 0, "other": 7},
    {"batch": 3, "height": 70, "width": 131, "past": 9, "other": 18},
]
DTYPES = {"float32": "f32", "float16": "f16", "float64": "f64", "object": "string"}


def sizes_for(model: onnx.ModelProto, choice: dict[str, int]) -> dict[str, int]:
    names = {dim.dim_param for value in model.graph.input for dim in value.type.tensor_type.shape.dim} - {""}
    sizes = {name: next((n for key, n in choice.items() if key in name), choice["other"]) for name in names}
    # A mask covers the cache and the new tokens.
    sizes.update({name: choice["past"] + choice["other"] for name in names if "total" in name or "+" in name})
    return sizes


def feeds_for(model: onnx.ModelProto, sizes: dict[str, int], seed: int) -> dict[str, np.ndarray]:
    random = np.random.default_rng(seed)
    stored = {tensor.name for tensor in model.graph.initializer}
    feeds = {}
    for value in model.graph.input:
        if value.name in stored:
            continue
        tensor = value.type.tensor_type
        shape = [sizes.get(dim.dim_param, dim.dim_value) for dim in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        if "mask" in value.name or "type" in value.name:
            data = np.ones(shape)
        elif "lengths" in value.name:
            data = np.full(shape, max(sizes.values()))
        elif dtype.kind == "i":
            data = random.integers(1, 90, shape)
        elif value.name == "scales" and seed == 2:
            # Only strong noise reaches the masked branches of Piper's splines. The audio is kept short.
            data = np.array([0.7, 1e-4, 6.0])
        elif value.name == "image":
            data = random.normal(0, 10.0**seed, shape)
        else:
            data = random.uniform(0.5, 1.0, shape) * (1 + seed)
        feeds[value.name] = data.astype(dtype)
    return feeds


def observe(path: Path) -> tuple[list[Run], dict[str, str], set[str]]:
    """The runs, each value's type, and the values that depend on the data."""
    model = onnx.load(path)
    del model.graph.output[:], model.graph.value_info[:]
    names = [name for node in model.graph.node for name in node.output if name]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    runs: list[Run] = []
    dtypes, varying = {}, set()
    for index, choice in enumerate(SIZES):
        sizes = sizes_for(model, choice)
        for seed in range(3 if index < 2 else 1):
            results = zip(names, session.run(names, feeds_for(model, sizes, seed)), strict=True)
            arrays = {name: array for name, array in results if isinstance(array, np.ndarray)}
            shapes = {name: array.shape for name, array in arrays.items()}
            dtypes = {name: array.dtype.name for name, array in arrays.items()}
            if seed:
                varying |= {name for name, shape in shapes.items() if shape != runs[-1][1][name]}
            runs.append((sizes, shapes))
    short = {name: DTYPES.get(it, it.replace("uint", "u").replace("int", "i")) for name, it in dtypes.items()}
    return runs, short, varying


def evaluate(dim: int | str | None, sizes: dict[str, int]) -> Any:
    if not isinstance(dim, str) or dim in sizes:
        return sizes.get(dim) if isinstance(dim, str) else dim
    for name in sizes:
        dim = dim.replace(f"({name})", f"({sizes[name]})")
    functions = {"min": min, "max": max, "Min": min, "Max": max, "floor": math.floor, "ceiling": math.ceil}
    try:
        return eval(dim, {"__builtins__": {}, **functions}, dict(sizes))
    except (NameError, SyntaxError):
        return None


def grade(shape: list[int | str | None] | None, name: str, runs: list[Run]) -> str:
    if shape is None:
        return "unknown"
    result = "resolved"
    for sizes, shapes in runs:
        found = [evaluate(dim, sizes) for dim in shape]
        if len(found) != len(shapes[name]):
            return "wrong"
        if any(ours not in (None, true) for ours, true in zip(found, shapes[name], strict=True)):
            return "wrong"
        if None in found:
            result = "unknown"
    return result


def by_peer(path: Path, infer: Callable[[onnx.ModelProto], onnx.ModelProto]) -> Shapes:
    model = onnx.load(path)
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    graph = infer(model).graph
    return {
        value.name: [
            getattr(dim, kind) if (kind := dim.WhichOneof("value")) else None
            for dim in value.type.tensor_type.shape.dim
        ]
        for value in [*graph.output, *graph.value_info]
        if value.type.tensor_type.HasField("shape")
    }


PEERS: dict[str, Callable[[onnx.ModelProto], onnx.ModelProto]] = {
    "onnx": lambda model: onnx.shape_inference.infer_shapes(model, data_prop=True),
    "onnxruntime": lambda model: SymbolicShapeInference.infer_shapes(model, auto_merge=True),
}


def check(path: Path, args: argparse.Namespace) -> bool:
    done = subprocess.run([args.binary, "shapes", "--json", path], stdout=subprocess.PIPE, check=False)
    values = json.loads(done.stdout)["values"]
    runs, dtypes, varying = observe(path)

    def summarize(tool: str, grades: dict[str, str]) -> bool:
        fixed = Counter(result for name, result in grades.items() if name not in varying)
        share, wrong = 100 * fixed["resolved"] / fixed.total(), list(grades.values()).count("wrong")
        print(f"  {tool}: {share:.1f}% of {fixed.total()} resolved, {wrong} wrong")
        return share >= 95 and not wrong

    print(f"{path}: {len(dtypes)} values, of which {len(varying)} depend on the data")
    grades = {
        name: grade(values[name]["shape"], name, runs) if values[name]["dtype"] in (None, dtype) else "wrong"
        for name, dtype in dtypes.items()
    }
    for name, result in grades.items():
        if result == "wrong" or (args.verbose and result == "unknown" and name not in varying):
            print(f"  {result} {name}: {values[name]}, found {[shapes[name] for _, shapes in runs[::3]]}")
    passed = summarize("tensorhold", grades) and done.returncode == 0
    for tool, infer in PEERS.items() if args.peers else []:
        try:
            shapes = by_peer(path, infer)
        except Exception as error:
            print(f"  {tool}: fails with {error!r:.80}")
        else:
            summarize(tool, {name: grade(shapes.get(name), name, runs) for name in dtypes})
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--verbose", action="store_true", help="list the values that are not resolved")
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("binary")
    parser.add_argument("models", nargs="+", type=Path)
    args = parser.parse_args()
    return 0 if all([check(path, args) for path in args.models]) else 1


if __name__ == "__main__":
    sys.exit(main())
