"""Checks `convert` and `diff` on real models, against the tools that make and load such files.

Usage: python scripts/check_conversions.py [BINARY [CHECK ...]]

Needs torch, transformers, onnx, safetensors, gguf and huggingface_hub, and llama.cpp's
`llama-quantize` on the PATH. The models come from the Hugging Face Hub.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
import transformers
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file

BINARY = sys.argv[1] if len(sys.argv) > 1 else "target/release/tensorhold"
MINILM = ("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors")
MINILM_ONNX = ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUANTIZATIONS = ["Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "Q2_K", "Q3_K_M", "Q4_K_M", "Q5_K_M"]
QUANTIZATIONS += ["Q6_K", "IQ4_NL", "IQ4_XS", "IQ3_S", "TQ1_0", "TQ2_0"]

Tensors = dict[str, torch.Tensor]


def run(*arguments: str | Path, status: int = 0) -> str:
    done = subprocess.run([BINARY, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done.stdout


def converted(source: str | Path, folder: Path, *options: str) -> Tensors:
    out = folder / "converted.safetensors"
    run("convert", source, out, "--force", *options)
    return load_file(out)


def same_bits(a: torch.Tensor, b: torch.Tensor) -> bool:
    return (a.dtype, a.shape) == (b.dtype, b.shape) and a.numpy().tobytes() == b.numpy().tobytes()


def restored_minilm(folder: Path) -> str:
    want = load_file(hf_hub_download(*MINILM))
    got = converted(hf_hub_download(*MINILM_ONNX), folder, "--restore-names")
    equal = sum(name in want and same_bits(got[name], want[name]) for name in got)
    assert equal == len(got) == 102, (equal, len(got))
    return f"{equal} tensors equal in name and bits"


def restored_exports(folder: Path) -> str:
    sizes: dict[str, Any] = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 64}
    tokens, image = torch.randint(50, (1, 8)), torch.randn(1, 3, 32, 32)
    architectures = [
        (transformers.ViTConfig(image_size=32, patch_size=8, **sizes), image),
        (transformers.AlbertConfig(vocab_size=50, embedding_size=16, **sizes), tokens),
        (transformers.ConvNextConfig(num_stages=2, hidden_sizes=[8, 16], depths=[1, 2]), image),
    ]
    reports = []
    for config, example in architectures:
        model = transformers.AutoModel.from_config(config, attn_implementation="eager").eval()
        # No two weights are then equal, so a wrong name shows.
        for parameter in model.parameters():
            torch.nn.init.normal_(parameter)
        path = folder / "export.onnx"
        torch.onnx.export(model, (example,), path, dynamo=False)
        want, got = model.state_dict(), converted(path, folder, "--restore-names")
        named = [name for name in got if not name.startswith("onnx::")]
        wrong = [name for name in named if name not in want or not same_bits(got[name], want[name])]
        restored = len(named - converted(path, folder).keys())
        assert restored and not wrong, wrong
        reports.append(
            f"{config.model_type}: {len(named)} of {len(want)} named, {restored} of them restored, "
            f"{len(got) - len(named)} kept"
        )
    return "; ".join(reports)


def sharded_smollm(folder: Path) -> str:
    hf_hub_download(SMOLLM, "config.json")
    source = Path(hf_hub_download(SMOLLM, "model.safetensors")).parent
    run("convert", source, f"{folder}/out/", "--max-shard-size", "60MB")
    shards = len(list(folder.glob("out/model-*.safetensors")))
    with torch.no_grad():
        want, got = (
            transformers.AutoModelForCausalLM.from_pretrained(path)(torch.arange(8)[None]).logits
            for path in (source, folder / "out")
        )
    assert shards > 1 and torch.equal(want, got)
    return f"{shards} shards give the same logits"


def write_llama(path: Path) -> None:
    width, words = 256, 64
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(64)
    writer.add_embedding_length(width)
    writer.add_block_count(1)
    writer.add_feed_forward_length(width)
    writer.add_head_count(4)
    writer.add_layer_norm_rms_eps(1e-5)
    shapes: dict[str, tuple[int, ...]] = {"token_embd": (words, width), "output": (words, width)}
    shapes |= dict.fromkeys(["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"], (width,))
    for part in ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]:
        shapes[f"blk.0.{part}"] = (width, width)
    for name, shape in shapes.items():
        writer.add_tensor(f"{name}.weight", torch.randn(shape).numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def quantized_llama(folder: Path) -> str:
    write_llama(folder / "f32.gguf")
    types = set()
    for kind in QUANTIZATIONS:
        path = folder / f"{kind}.gguf"
        command: list[str | Path] = ["llama-quantize", folder / "f32.gguf", path, kind, "1"]
        subprocess.run(command, check=True, capture_output=True)
        got, tensors = converted(path, folder, "--dtype", "f32"), gguf.GGUFReader(path).tensors
        assert len(got) == len(tensors)
        for tensor in tensors:
            want = torch.from_numpy(np.array(gguf.dequantize(tensor.data, tensor.tensor_type)))
            assert same_bits(got[tensor.name], want), (kind, tensor.name)
            types.add(tensor.tensor_type.name)
    return f"{len(QUANTIZATIONS)} files equal in bits, with {', '.join(sorted(types))}"


def disguised_minilm(folder: Path) -> str:
    source = hf_hub_download(*MINILM)
    tensors = load_file(source)
    names = random.sample(list(tensors), len(tensors))
    aliases = {name: f"t{number}" for number, name in enumerate(names)}
    copy = {name: it.half() if it.is_floating_point() else it for name, it in tensors.items()}
    matrices = [name for name in names if copy[name].ndim == 2]
    for name in matrices[::2]:
        copy[name] = copy[name].T.contiguous()
    copy[matrices[0]][3, 0] += 1
    path = folder / "disguised.safetensors"
    save_file({aliases[name]: tensor for name, tensor in copy.items()}, path)
    options = ["--atol", "1e-4", "--rtol", "1e-3", "--json"]
    pairs = json.loads(run("diff", source, path, *options, status=1))["pairs"]
    assert {pair["a"]: pair["b"] for pair in pairs} == aliases
    assert sum(pair["mismatches"] for pair in pairs) == 1
    return f"{len(pairs)} true partners, 1 mismatch"


def exported_minilm(_: Path) -> str:
    paths = [hf_hub_download(*model) for model in (MINILM_ONNX, MINILM)]
    pairs = json.loads(run("diff", *paths, "--json", status=1))["pairs"]
    assert len(pairs) == 102 and not any(pair["mismatches"] for pair in pairs), len(pairs)
    return f"{len(pairs)} pairs agree"


CHECKS: list[Callable[[Path], str]] = [
    restored_minilm,
    restored_exports,
    sharded_smollm,
    quantized_llama,
    disguised_minilm,
    exported_minilm,
]


def main() -> int:
    checks, failed = {check.__name__: check for check in CHECKS}, False
    for name in sys.argv[2:] or checks:
        random.seed(0)
        torch.manual_seed(0)
        with tempfile.TemporaryDirectory() as folder:
            try:
                print(f"{name}: {checks[name](Path(folder))}", flush=True)
            except (AssertionError, OSError, subprocess.CalledProcessError) as error:
                print(f"{name}: FAILED: {error!r}", flush=True)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
