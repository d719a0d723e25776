"""Have TensorFlow write the small files that the TensorFlow reader's tests open."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

FIXTURES = Path(__file__).parent.parent / "crates/tensorflow/tests/fixtures"
MATRIX: Any = np.arange(12, dtype=np.float32).reshape(4, 3)
v1 = tf.compat.v1


def frozen() -> None:
    @tf.function
    def largest(values: Any) -> Any:
        return tf.math.top_k(values, 2).indices + 7

    with tf.Graph().as_default() as graph:
        x = v1.placeholder(tf.float32, [None, 4], name="x")
        product = tf.matmul(x, tf.constant(MATRIX, name="dense/kernel"), name="dense/MatMul")
        with tf.control_dependencies([tf.no_op(name="first")]):
            tf.identity(tf.split(product, 3, axis=1, name="split")[2], name="last")
        tf.identity(largest(product), name="best")
        tf.constant(-1.5, tf.float16, [5], name="halves")
        tf.constant([b"yes", b"\0\xff\n"], name="words")
    for name in ("frozen.pb", "frozen.pbtxt"):
        tf.io.write_graph(graph, str(FIXTURES), name, as_text=name.endswith("txt"))


def checkpoint() -> None:
    """Two shards, with a slice of the matrix in each."""
    parts = [str(FIXTURES / f"part{n}") for n in range(2)]
    save = tf.raw_ops.SaveV2
    names = ["matrix", "step"]
    save(prefix=parts[0], tensor_names=names, shape_and_slices=["4 3 -:0,1", ""], tensors=[MATRIX[:, :1], 7])
    names, tensors = ["matrix", "words"], [MATRIX[:, 1:], [b"yes", b"", b"no"]]
    save(prefix=parts[1], tensor_names=names, shape_and_slices=["4 3 -:1,2", ""], tensors=tensors)
    merged = str(FIXTURES / "sliced/model.ckpt")
    tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=parts, destination_prefix=merged, delete_old_dirs=False)


def sessions() -> None:
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 4], name="x")
        y = tf.matmul(x, v1.Variable(MATRIX, name="kernel"), name="y")
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(FIXTURES / "session/model.ckpt"), write_state=False)
        v1.saved_model.simple_save(session, str(FIXTURES / "saved"), {"features": x}, {"scores": y})


if __name__ == "__main__":
    shutil.rmtree(FIXTURES, ignore_errors=True)
    (FIXTURES / "sliced").mkdir(parents=True)
    frozen()
    checkpoint()
    sessions()
