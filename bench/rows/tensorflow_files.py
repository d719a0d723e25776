"""TensorFlow checkpoints and frozen graphs, beside TensorFlow's own readers."""

from collections.abc import Callable
from pathlib import Path

from harness.inputs import GPT2, MINILM, Input, made
from harness.jobs import Job, Python
from harness.row import CONVERT, TO_F32, Row


def checkpoint(name: str, weights: Input) -> Input:
    @made(f"{name}.ckpt.index")
    def write(path: Path) -> None:
        import tensorflow as tf
        from safetensors.numpy import load_file

        arrays = load_file(weights())
        tf.raw_ops.SaveV2(
            prefix=str(path.with_suffix("")),
            tensor_names=list(arrays),
            shape_and_slices=[""] * len(arrays),
            tensors=list(arrays.values()),
        )

    return write


@made("minilm-frozen.pb")
def frozen(path: Path) -> None:
    import tensorflow as tf
    from safetensors.numpy import load_file

    with tf.Graph().as_default() as graph:
        for name, array in load_file(MINILM()).items():
            tf.constant(array, name=name)
    path.write_bytes(graph.as_graph_def().SerializeToString())


def checkpoint_to_f32(path: Path) -> Callable[[], object]:
    import tensorflow as tf

    def read() -> object:
        reader = tf.train.load_checkpoint(str(path.with_suffix("")))
        names = reader.get_variable_to_shape_map()
        return {name: reader.get_tensor(name).astype("float32", copy=False) for name in names}

    return read


def frozen_to_f32(path: Path) -> Callable[[], object]:
    import tensorflow as tf

    def read() -> object:
        nodes = tf.compat.v1.GraphDef.FromString(path.read_bytes()).node
        return {
            it.name: tf.make_ndarray(it.attr["value"].tensor).astype("float32", copy=False) for it in nodes
        }

    return read


LARGE, SMALL = checkpoint("gpt2", GPT2), checkpoint("minilm", MINILM)
READER: dict[str, Job] = {"TensorFlow": Python(checkpoint_to_f32)}

ROWS = [
    Row("GPT-2 checkpoint to f32", LARGE, TO_F32, READER, 2),
    Row("MiniLM checkpoint to f32", SMALL, TO_F32, READER, 2),
    Row("MiniLM frozen graph to f32", frozen, TO_F32, {"TensorFlow": Python(frozen_to_f32)}, 2),
    Row("convert GPT-2 checkpoint", LARGE, CONVERT),
]
