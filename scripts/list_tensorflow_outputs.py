"""Write the names of the outputs of each TensorFlow operator that has several."""

from pathlib import Path

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

TABLE = Path(__file__).parent.parent / "crates/tensorflow/src/generated/outputs.txt"


def main() -> None:
    lines = [f"# @generated from TensorFlow {tf.__version__} by scripts/{Path(__file__).name}. Do not edit."]
    for name in sorted(dir(tf.raw_ops)):
        definition = op_def_registry.get(name)
        if definition and len(definition.output_arg) > 1:
            outputs = [(it.name, it.number_attr or it.type_list_attr) for it in definition.output_arg]
            lines.append(" ".join([name, *(f"{it}*{length}" if length else it for it, length in outputs)]))
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
