"""Converts published ONNX models, and compares every initializer with what onnx reads.

Usage: python scripts/check_real_models.py [BINARY]

Needs onnx, safetensors and huggingface_hub. The models come from the Hugging Face Hub.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import onnx
from huggingface_hub import hf_hub_download
from safetensors import safe_open

MODELS = [
    ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"),
    ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
    ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx"),
    ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
]


def compare(binary: str, path: str) -> tuple[int, list[str]]:
    """How many initializers the model has, and those that differ in type, shape or bits."""
    initializers = onnx.load(path).graph.initializer
    differing = []
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "model.safetensors")
        subprocess.run([binary, "convert", path, out], check=True, stdout=subprocess.DEVNULL)
        with safe_open(out, "numpy") as converted:
            for initializer in initializers:
                want = onnx.numpy_helper.to_array(initializer)
                got = converted.get_tensor(initializer.name)
                same_form = (got.dtype, got.shape) == (want.dtype, want.shape)
                if not same_form or got.tobytes() != want.tobytes():
                    differing.append(initializer.name)
    return len(initializers), differing


def main() -> int:
    binary = sys.argv[1] if len(sys.argv) > 1 else "target/release/tensorhold"
    failed = False
    for repository, file in MODELS:
        count, differing = compare(binary, hf_hub_download(repository, file))
        print(f"{repository}/{file}: {count - len(differing)} of {count} initializers equal")
        for name in differing:
            print(f"  differs: {name}")
        failed |= bool(differing) or count == 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
