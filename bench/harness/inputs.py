"""Where the benchmark's inputs come from: real models by name, and files that are made from them once."""

import functools
import os
import shutil
from collections.abc import Callable
from pathlib import Path

WORK = Path(os.environ["BENCH_DIR"]).resolve()

Input = Callable[[], Path]


def hub(repository: str, file: str = "model.safetensors") -> Input:
    @functools.cache
    def fetch() -> Path:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(repository, file))

    return fetch


def made(name: str) -> Callable[[Callable[[Path], object]], Input]:
    """Turn a function that writes a path, and any files beside it, into an input that is written once."""

    def decorate(write: Callable[[Path], object]) -> Input:
        def get() -> Path:
            folder = WORK / "inputs" / name
            if not folder.exists():
                partial = folder.with_name(f"{name}.partial")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir(parents=True)
                write(partial / name)
                partial.rename(folder)
                os.sync()
            return folder / name

        return get

    return decorate


MINILM = hub("sentence-transformers/all-MiniLM-L6-v2")
GPT2 = hub("openai-community/gpt2")
SMOLLM2 = hub("HuggingFaceTB/SmolLM2-135M-Instruct")
MINILM_ONNX = hub("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
KOKORO = hub("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx")
PIPER = hub("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
