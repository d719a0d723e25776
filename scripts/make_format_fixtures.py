"""Write the GGUF, NumPy and small-float test fixtures, each with its format's own library.

usage: make_format_fixtures.py        (needs gguf, numpy and ml_dtypes)
"""

from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
from gguf import GGMLQuantizationType as Kind

CRATES = Path(__file__).resolve().parent.parent / "crates"
SMALL_FLOATS = {
    "f8e4m3fn": (ml_dtypes.float8_e4m3fn, 8),
    "f8e4m3fnuz": (ml_dtypes.float8_e4m3fnuz, 8),
    "f8e5m2": (ml_dtypes.float8_e5m2, 8),
    "f8e5m2fnuz": (ml_dtypes.float8_e5m2fnuz, 8),
    "f8e8m0": (ml_dtypes.float8_e8m0fnu, 8),
    "f6e2m3": (ml_dtypes.float6_e2m3fn, 6),
    "f6e3m2": (ml_dtypes.float6_e3m2fn, 6),
    "f4e2m1": (ml_dtypes.float4_e2m1fn, 4),
}
# The gguf package cannot dequantize these.
NO_REFERENCE = {Kind.Q8_1, Kind.Q8_K, Kind.Q1_0}


def fixtures(crate: str) -> Path:
    folder = CRATES / crate / "tests/fixtures"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def small_floats() -> None:
    """For each type, the f32 value of every code in turn."""
    for name, (dtype, bits) in SMALL_FLOATS.items():
        np.arange(1 << bits, dtype="u1").view(dtype).astype("<f4").tofile(fixtures("tensor") / f"{name}.f32")


def finish(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def plain(name: str, **options: object) -> None:
    writer = gguf.GGUFWriter(fixtures("gguf") / name, "llama", **options)
    writer.add_int8("small", -3)
    writer.add_uint64("large", 2**64 - 1)
    writer.add_float32("ratio", 0.5)
    writer.add_bool("flag", True)
    writer.add_array("tokenizer.ggml.tokens", ["a", "词", ""])
    writer.add_array("nested", [[1, 2], [3]])
    writer.add_tensor("weight", np.arange(6, dtype="f2").reshape(2, 3))
    writer.add_tensor("bias", np.array([0.5, -1.5], "f4"))
    writer.add_tensor("steps", np.array([-2, 300], "i8"))
    finish(writer)


def llama() -> None:
    """One layer's attention, with its rows paired as in llama.cpp. Row N of the checkpoint is all 127 N."""
    writer = gguf.GGUFWriter(fixtures("gguf") / "llama.gguf", "llama")
    writer.add_head_count(2)
    writer.add_head_count_kv(1)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, 1)
    first_head = [0, 3, 1, 4, 2, 5]
    orders = {"q": first_head + [row + 6 for row in first_head], "k": first_head, "v": list(range(6))}
    for letter, order in orders.items():
        name = names.get_name(f"model.layers.0.self_attn.{letter}_proj")
        rows = np.array(order, "f4")
        blocks = gguf.quantize(127 * rows[:, None].repeat(32, 1), Kind.Q8_0)
        writer.add_tensor(f"{name}.weight", blocks, raw_dtype=Kind.Q8_0)
        writer.add_tensor(f"{name}.bias", 127 * rows)
    writer.add_tensor("rope_freqs.weight", np.ones(3, "f4"))
    finish(writer)


def blocks() -> None:
    """Two blocks of noise for each type, beside the values that they stand for."""
    random = np.random.default_rng(0)
    writer = gguf.GGUFWriter(fixtures("gguf") / "blocks.gguf", "llama")
    for kind, (elements, size) in gguf.GGML_QUANT_SIZES.items():
        if elements == 1 or kind in NO_REFERENCE:
            continue
        while True:
            noise = random.integers(0, 256, (2, size), "u1")
            with np.errstate(all="ignore"):
                values = gguf.dequantize(noise, kind)
            if np.isfinite(values).all():
                break
        writer.add_tensor(kind.name.lower(), noise, raw_dtype=kind)
        writer.add_tensor(f"{kind.name.lower()}.values", values)
    finish(writer)


def arrays() -> None:
    cube = np.arange(24).reshape(2, 3, 4)
    named = {
        "row_major": cube.astype("f4"),
        "column_major": np.asfortranarray(cube.astype("i2")),
        "big/endian": np.asfortranarray(cube.astype(">f8")),
        "complex": np.array([1 + 2j], ">c8"),
        "scalar": np.array(True),
        "empty": np.zeros((0, 3), "u1"),
        "text": np.asfortranarray([["a", "词语"], ["", "b\0c"]]),
        "bytes": np.array([b"x", b"\xffyz"]),
    }
    np.savez(fixtures("numpy") / "stored.npz", **named)
    np.savez_compressed(fixtures("numpy") / "deflated.npz", **named)
    odd = {"objects": np.array([{}]), "records": np.zeros(2, [("shape", "f4", (2,))]), "fine": np.ones(1)}
    np.savez(fixtures("numpy") / "odd.npz", **odd)
    np.save(fixtures("numpy") / "objects.npy", odd["objects"])
    np.save(fixtures("numpy") / "cube.npy", named["row_major"])
    np.save(fixtures("numpy") / "fortran.npy", named["column_major"])


def main() -> None:
    small_floats()
    plain("plain.gguf")
    plain("big-endian.gguf", endianess=gguf.GGUFEndian.BIG)
    plain("split.gguf", split_max_tensors=2, small_first_shard=True)
    llama()
    blocks()
    arrays()


if __name__ == "__main__":
    main()
