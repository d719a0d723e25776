"""Write the test fixtures of crates/pytorch and crates/nemo with torch.

usage: python scripts/make_checkpoint_fixtures.py

Needs torch, numpy and omegaconf. Each crate also gets an `expected.json`: for each fixture, each
tensor's type, shape and bytes, as torch reports them for the tensors that were saved.
"""

import argparse
import collections
import contextlib
import io
import json
import pickle
import shutil
import sys
import tarfile
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from unittest import mock

import numpy as np
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from omegaconf import OmegaConf
from torch import nn
from torch.distributed.tensor import Shard, distribute_tensor, init_device_mesh

CRATES = Path(__file__).resolve().parent.parent / "crates"
Tensors = Mapping[str, torch.Tensor]

TYPE_NAMES = {
    torch.bool: "bool",
    torch.uint8: "u8",
    torch.int8: "i8",
    torch.uint16: "u16",
    torch.int16: "i16",
    torch.uint32: "u32",
    torch.int32: "i32",
    torch.uint64: "u64",
    torch.int64: "i64",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
    torch.complex32: "c32",
    torch.complex64: "c64",
    torch.complex128: "c128",
    torch.float8_e4m3fn: "f8e4m3fn",
    torch.float8_e4m3fnuz: "f8e4m3fnuz",
    torch.float8_e5m2: "f8e5m2",
    torch.float8_e5m2fnuz: "f8e5m2fnuz",
    torch.float8_e8m0fnu: "f8e8m0",
    torch.float4_e2m1fn_x2: "f4e2m1",
}


def describe(tensor: torch.Tensor) -> str:
    dense = tensor.detach().to_dense().resolve_conj().resolve_neg()
    shape = list(dense.shape)
    if dense.dtype == torch.float4_e2m1fn_x2:
        shape[-1] *= 2
    flat = dense.reshape(-1).clone(memory_format=torch.contiguous_format)
    raw = flat.view(torch.uint8).numpy().tobytes() if flat.numel() else b""
    return f"{TYPE_NAMES[dense.dtype]} {shape} {raw.hex()}"


class Fixtures:
    """One crate's fixture folder, and the answers for what is in it."""

    def __init__(self, crate: str) -> None:
        self.folder = CRATES / crate / "tests" / "fixtures"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self.answers: dict[str, dict[str, str]] = {}

    def expect(self, name: str, tensors: Tensors) -> Path:
        """Records the answer for a fixture, and gives the path to write it to."""
        self.answers[name] = {key: describe(tensor) for key, tensor in tensors.items()}
        (self.folder / "expected.json").write_text(json.dumps(self.answers, indent=1) + "\n")
        return self.folder / name


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(nn.Linear(2, 3, bias=False), nn.BatchNorm1d(3))
        self.head = nn.Linear(2, 3)
        self.head.weight = self.body[0].weight
        self.anchors = torch.randn(3)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.body(x) + self.head(x) + self.anchors


def prefixed(prefix: str, tensors: Tensors) -> dict[str, torch.Tensor]:
    return {prefix + key: tensor for key, tensor in tensors.items()}


def noise(dtype: torch.dtype) -> torch.Tensor:
    top = 2 if dtype == torch.bool else 256
    return torch.randint(top, (2, 3 * dtype.itemsize), dtype=torch.uint8).view(dtype)


def views() -> dict[str, torch.Tensor]:
    base = torch.randn(4, 6)
    complex_values = torch.randn(3, dtype=torch.complex64)
    return {
        "base": base,
        "tied": base,
        "transposed": base.T,
        "window": base[1:3, 1::2],
        "scalar": base[2, 3],
        "empty": base[4:],
        "broadcast": base[0, :2].expand(3, 2),
        "channels_last": torch.randn(2, 3, 2, 2).half().contiguous(memory_format=torch.channels_last),
        "conjugate": complex_values.conj(),
        "negative": torch.randn(3, dtype=torch.complex64).conj().imag,
    }


def tensor_forms(out: Fixtures) -> None:
    tensors = {name: noise(dtype) for dtype, name in TYPE_NAMES.items()}
    torch.save(tensors, out.expect("dtypes.pt", tensors))

    tensors = views()
    torch.save(tensors, out.expect("views.pt", tensors))

    matrix = torch.randint(1, 9, (4, 6)) * (torch.rand(4, 6) < 0.4) * 0.5 + 0
    batch = torch.stack([matrix, matrix.flip(0)])
    tensors = {
        "repeats": torch.sparse_coo_tensor([[1, 0, 1], [2, 0, 2]], [1.0, 2.0, 4.0], (2, 3)),
        "rows": torch.sparse_coo_tensor([[2, 0]], [[1, 2], [3, 4]], (3, 2)),
        "csr": matrix.to_sparse_csr(),
        "csc": matrix.to_sparse_csc(),
        "bsr": matrix.to_sparse_bsr((2, 3)),
        "bsc": matrix.to_sparse_bsc((2, 3)),
        "batched": batch.to_sparse_csr(),
    }
    torch.save(tensors, out.expect("sparse.pt", tensors))

    scales, zero_points = torch.tensor([0.5, 0.25], dtype=torch.float64), torch.tensor([1, -2])
    whole = torch.quantize_per_tensor(torch.randn(2, 3), 0.125, 7, torch.quint8)
    rows = torch.quantize_per_channel(torch.randn(2, 3), scales, zero_points, 0, torch.qint8)
    tensors = {
        "whole": whole.int_repr(),
        "whole.scale": torch.tensor(0.125, dtype=torch.float64),
        "whole.zero_point": torch.tensor(7),
        "rows": rows.int_repr(),
        "rows.scale": scales,
        "rows.zero_point": zero_points,
    }
    torch.save({"whole": whole, "rows": rows}, out.expect("quantized.pt", tensors))

    nested = torch.nested.nested_tensor([torch.ones(1), torch.ones(2)])
    state = {"fine": torch.ones(2), "meta": torch.empty(2, 3, device="meta"), "nested": nested}
    torch.save(state, out.folder / "unreadable.pt")


def objects(out: Fixtures) -> None:
    grid = np.arange(200, 206).reshape(2, 3)
    arrays = {"c": grid.astype("u1"), "fortran": np.asfortranarray(grid / 2), "big": grid.astype(">i4")}
    tagged = nn.Parameter(torch.randn(2))
    tagged.shard = 1
    block = {"w": torch.randn(2)}
    holder = argparse.Namespace(**arrays, inner=[None, (tagged,)], first=block, again=block)
    holder.itself = holder
    tensors = {key: torch.tensor(array.astype(array.dtype.name)) for key, array in arrays.items()}
    tensors |= {"inner.1.0": tagged, "first.w": block["w"], "again.w": block["w"]}
    for protocol in (2, 3, 4, 5):
        torch.save(holder, out.expect(f"protocol{protocol}.pt", tensors), pickle_protocol=protocol)

    net = Net()
    tensors = net.state_dict() | {"anchors": net.anchors}
    torch.jit._script.script(net).save(str(out.expect("script.pt", tensors)))
    without_sources(out.folder / "script.pt")
    net.rnn = nn.RNN(1, 1)  # Keeps a second list of its parameters.
    tensors = net.state_dict() | {"anchors": net.anchors}
    torch.save(net, out.expect("module.pt", tensors))

    net = Net()
    optimizer = torch.optim.SGD(net.parameters(), lr=0.5, momentum=0.9)
    net(torch.randn(4, 2)).square().sum().backward()
    optimizer.step()
    checkpoint = {
        "epoch": 3,
        "best": np.float32(0.25),
        "seed": 2**70,
        "state_dict": net.state_dict(),
        "optimizer": optimizer.state_dict(),
        "cfg": OmegaConf.create({"optim": {"betas": [0.5, 0.75]}, "name": "größe"}),
        "args": argparse.Namespace(data=PurePosixPath("data/train"), amp=True, dtype=torch.float16),
    }
    tensors = prefixed("state_dict.", net.state_dict())
    for index, slots in optimizer.state_dict()["state"].items():
        tensors |= prefixed(f"optimizer.state.{index}.", slots)
    torch.save(checkpoint, out.expect("training.ckpt", tensors))


def without_sources(path: Path) -> None:
    """Drops TorchScript's debug records, which hold the paths of the machine that wrote them."""
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.infolist():
            if not member.filename.endswith(".debug_pkl"):
                new.writestr(member, old.read(member))


def save_distributed(rank: int, folder: Path, meeting_point: str, tensors: Tensors) -> None:
    """One of three processes that each hold, and write, a share of every matrix."""
    dist.init_process_group("gloo", init_method=f"file://{meeting_point}", rank=rank, world_size=3)
    mesh = init_device_mesh("cpu", (3,))
    state: dict[str, Any] = {"epoch": 3}
    for position, (key, tensor) in enumerate(tensors.items()):
        state[key] = distribute_tensor(tensor, mesh, [Shard(position % 2)]) if tensor.ndim else tensor
    with contextlib.chdir(folder.parent):  # The metadata records the path that it is given.
        dcp.save(state, checkpoint_id=folder.name)
    dist.destroy_process_group()


def containers(out: Fixtures) -> None:
    tensors = views()
    torch.save(tensors, out.expect("legacy.pth", tensors), _use_new_zipfile_serialization=False)
    tensors = {"tensor": torch.randn(2, 2).T}
    out.expect("plain.pkl", tensors).write_bytes(pickle.dumps(tensors["tensor"]))

    tensors = {"real": torch.randn(2, 3), "complex": torch.randn(2, dtype=torch.complex64)}
    swapped = {key: torch.from_numpy(tensor.numpy().byteswap()) for key, tensor in tensors.items()}
    with mock.patch.object(sys, "byteorder", "big"):
        torch.save(swapped, out.expect("big_endian.pt", tensors))

    tensors = {"a": torch.randn(2), "b": torch.randn(3), "c": torch.randn(1)}
    folder = out.expect("sharded", tensors)
    folder.mkdir()
    places = {key: f"pytorch_model-0000{1 + i % 2}-of-00002.bin" for i, key in enumerate(tensors)}
    for file in set(places.values()):
        torch.save({key: tensors[key] for key in places if places[key] == file}, folder / file)
    (folder / "pytorch_model.bin.index.json").write_text(json.dumps({"weight_map": places}))
    (folder / "config.json").write_text("{}\n")

    tensors = {"rows": torch.randn(5, 2), "columns": torch.randn(2, 2).bfloat16(), "step": torch.tensor(9)}
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (out.expect("distributed", tensors), f"{scratch}/meet", tensors)
        torch.multiprocessing.spawn(save_distributed, arguments, nprocs=3)


@contextlib.contextmanager
def nemo_archive(path: Path) -> Iterator[Path]:
    """Gives a folder to fill, then packs it as NeMo does. Gzip keeps the fixtures small."""

    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        return member.replace(uid=0, gid=0, uname="", gname="", mtime=1.5, deep=False)

    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
        with tarfile.open(path, "w:gz") as archive:
            archive.add(folder, arcname=".", filter=without_owner)


def nemo_archives(out: Fixtures) -> None:
    tensors = collections.OrderedDict({"encoder.weight": torch.randn(3, 2).T, "decoder.bias": torch.ones(2)})
    with nemo_archive(out.expect("speech.nemo", tensors)) as folder:
        for digit, text in (("a", "english pieces"), ("b", "german pieces")):
            (folder / f"{digit * 32}_tokenizer.model").write_text(text)
        (folder / "vocab.txt").write_text("yes\nno\n")
        config = {
            "sample_rate": 16000,
            "tokenizer": {
                "type": "bpe",
                "model_path": f"nemo:{'a' * 32}_tokenizer.model",
                "vocab_path": "/home/trainer/tokenizers/vocab.txt",
                "langs": {"de": {"model_path": f"nemo:{'b' * 32}_tokenizer.model"}},
            },
            "train_ds": {"manifest": "???", "rate": "${sample_rate}", "max_duration": float("inf")},
            "encoder": {"_target_": "nemo.collections.asr.modules.ConformerEncoder", "d_model": 2},
            "decoder": {
                "_target_": "nemo.collections.asr.modules.ConvASRDecoder",
                "labels": ["no", "1", "ä"],
            },
            "target": "nemo.collections.asr.models.EncDecCTCModelBPE",
        }
        OmegaConf.save(OmegaConf.create(config), folder / "model_config.yaml")
        torch.save(tensors, folder / "model_weights.ckpt")
        torch.save({"other": torch.ones(1)}, folder / "aligner_model_weights.ckpt")

    ranks = {f"mp_rank_{rank:02}": {"w": torch.randn(2, 2)} for rank in range(2)}
    with nemo_archive(out.expect("ranks.nemo", {f"{r}/w": part["w"] for r, part in ranks.items()})) as folder:
        (folder / "model_config.yaml").write_text("tensor_model_parallel_size: 2\n")
        for rank, part in ranks.items():
            (folder / rank).mkdir()
            torch.save(part, folder / rank / "model_weights.ckpt")

    tensors = collections.OrderedDict({"module.w": torch.randn(2, 3).bfloat16()})
    with nemo_archive(out.expect("nemo2.nemo", tensors)) as folder, contextlib.chdir(folder):
        dcp.save(tensors, checkpoint_id="weights", no_dist=True)
        Path("weights/metadata.json").write_text('{"sharded_backend": "torch_dist"}')
        Path("context").mkdir()
        Path("context/model.yaml").write_text("_target_: nemo.collections.llm.GPTModel\n")


def main() -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    pytorch = Fixtures("pytorch")
    tensor_forms(pytorch)
    objects(pytorch)
    containers(pytorch)
    nemo_archives(Fixtures("nemo"))


if __name__ == "__main__":
    main()
