"""Runs the candle example on MiniLM's ONNX file, and compares its embeddings with onnxruntime's.

Usage: python scripts/check_embeddings.py

Needs cargo, onnxruntime, tokenizers<1 and huggingface_hub. The model comes from the Hugging Face Hub.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MANIFEST = Path(__file__).resolve().parent.parent / "examples/embeddings/Cargo.toml"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
SENTENCES = ["A cat sleeps on the sofa.", "Él pagó 42 € en 東京.", "", "A long sentence goes on. " * 18]
TOLERANCE = 1e-4


def reference(model: str, tokenizer_file: str) -> np.ndarray:
    """Each sentence's mean over its tokens, at unit length."""
    session, tokenizer = onnxruntime.InferenceSession(model), Tokenizer.from_file(tokenizer_file)
    tokenizer.no_padding()
    means = []
    for sentence in SENTENCES:
        ids = np.array([tokenizer.encode(sentence).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        means.append(session.run(None, inputs)[0][0].mean(0))
    return means / np.linalg.norm(means, axis=1, keepdims=True)


def main() -> int:
    names = ["onnx/model.onnx", "config.json", "tokenizer.json"]
    model, config, tokenizer = (hf_hub_download(REPOSITORY, name) for name in names)
    example = ["cargo", "run", "--release", "--quiet", "--manifest-path", str(MANIFEST), "--"]
    printed = subprocess.check_output([*example, model, config, tokenizer, *SENTENCES])
    got, want = np.array([json.loads(line) for line in printed.splitlines()]), reference(model, tokenizer)
    if got.shape != want.shape:
        sys.exit(f"the example gave {got.shape}, and onnxruntime {want.shape}")
    difference = np.abs(got - want).max()
    print(f"{len(got)} embeddings differ from onnxruntime's by at most {difference:.1e}")
    return int(not difference <= TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
