"""Files that are past a default limit, or that are small and describe all that the limits allow."""

import gzip
import io
import json
import struct
import tarfile
import zipfile
from collections.abc import Callable

TENSORS = 2_000_001
NODES = 8_000_001
DEEP = 20_000
HEADER = (256 << 20) + 1
# Bytes of tensors: far past the limit on expansion, and just within it.
ENORMOUS = 1 << 40
LARGEST = 255 << 20


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def field(number: int, value: bytes | int) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def nested(wrap: Callable[[bytes], bytes], depth: int = DEEP, inner: bytes = b"") -> bytes:
    for _ in range(depth):
        inner = wrap(inner)
    return inner


def onnx(graph: bytes, rest: bytes = b"") -> bytes:
    return field(1, 10) + field(7, graph) + field(8, field(2, 21)) + rest


def onnx_node(operator: bytes, source: bytes = b"x", result: bytes = b"y") -> bytes:
    return field(1, source) + field(2, result) + field(4, operator)


def onnx_sparse(dtype: int, value: bytes, count: int) -> bytes:
    values = field(1, 1) + field(2, dtype) + field(8, b"w") + field(9, value)
    indices = field(1, 1) + field(2, 7) + field(9, bytes(8))
    return onnx(field(15, field(1, values) + field(2, indices) + field(3, count)))


def onnx_calls(levels: int) -> bytes:
    """Each function calls the next twice."""

    def function(level: int) -> bytes:
        callee = b"F%d" % (level + 1) if level < levels else b"Relu"
        body = field(7, onnx_node(callee, b"x", b"t")) + field(7, onnx_node(callee, b"t", b"y"))
        return field(
            25, field(1, b"F%d" % level) + field(4, b"x") + field(5, b"y") + body + field(9, field(2, 21))
        )

    ends = field(11, field(1, b"x")) + field(12, field(1, b"y"))
    return onnx(field(1, onnx_node(b"F0")) + ends, b"".join(map(function, range(levels + 1))))


def tensorflow_constant(dtype: int, value: bytes, count: int) -> bytes:
    tensor = field(1, dtype) + field(2, field(2, field(1, count))) + value
    return field(
        1, field(1, b"w") + field(2, b"Const") + field(5, field(1, b"value") + field(2, field(8, tensor)))
    )


def safetensors(header: bytes) -> bytes:
    return struct.pack("<Q", len(header)) + header


def gguf(tensors: int, keys: int, rest: bytes) -> bytes:
    return b"GGUF" + struct.pack("<IQQ", 3, tensors, keys) + rest


def gguf_array(array: bytes) -> bytes:
    return gguf(0, 1, struct.pack("<Q1sI", 1, b"k", 9) + array)


def npy(
    shape: tuple[int, ...], data: bytes = b"", padding: int = 0, dtype: str = "|u1", fortran: bool = False
) -> bytes:
    header = (
        repr({"descr": dtype, "fortran_order": fortran, "shape": shape}).encode() + b" " * padding + b"\n"
    )
    return b"\x93NUMPY\x02\x00" + struct.pack("<I", len(header)) + header + data


def zipped(members: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def zip_of_names(count: int) -> bytes:
    """One empty member under many names."""
    local = struct.pack("<4s22xHH", b"PK\x03\x04", 0, 0)
    entry = struct.pack("<4s24xH16x", b"PK\x01\x02", 12)
    names = b"".join(entry + b"%08d.npy" % number for number in range(count))
    end = struct.pack("<4sQHH8x4Q", b"PK\x06\x06", 44, 45, 45, count, count, len(names), len(local))
    locator = struct.pack("<4s4xQI", b"PK\x06\x07", len(local) + len(names), 1)
    return local + names + end + locator + b"PK\x05\x06" + bytes(4) + b"\xff" * 12 + bytes(2)


def tar(members: dict[str, bytes | str]) -> bytes:
    """A member that is text is a link to that name."""
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            if isinstance(content, str):
                header.type, header.linkname = tarfile.LNKTYPE, content
                archive.addfile(header)
            else:
                header.size = len(content)
                archive.addfile(header, io.BytesIO(content))
    return file.getvalue()


def text(content: str) -> bytes:
    return b"X" + struct.pack("<I", len(content)) + content.encode()


def integer(number: int) -> bytes:
    return b"\x8a\x08" + struct.pack("<q", number)


def integers(numbers: list[int]) -> bytes:
    return b"(" + b"".join(map(integer, numbers)) + b"t"


def view(shape: list[int], strides: list[int], stored: int = 8, offset: int = 0, kind: str = "Byte") -> bytes:
    """A pickled view of the storage `0`, which has `stored` elements."""
    storage = (
        b"("
        + text("storage")
        + f"ctorch\n{kind}Storage\n".encode()
        + text("0")
        + text("cpu")
        + integer(stored)
    )
    arguments = storage + b"tQ" + integer(offset) + integers(shape) + integers(strides) + b"\x89}"
    return b"ctorch._utils\n_rebuild_tensor_v2\n(" + arguments + b"tR"


def sparse(shape: list[int], values: int) -> bytes:
    """Its indices, which are of the first axis, and its values are views of one zero."""
    slices = view([values, *shape[1:]], [0] * len(shape), 1, kind="Long")
    parts = view([1, values], [0, 0], 1, kind="Long") + slices + integers(shape)
    layout = b"ctorch.serialization\n_get_layout\n" + text("torch.sparse_coo") + b"\x85R"
    return b"ctorch._utils\n_rebuild_sparse_tensor\n(" + layout + b"(" + parts + b"ttR"


def torch(value: bytes, storage: bytes = bytes(8)) -> bytes:
    return zipped({"m/data.pkl": b"\x80\x02}" + text("w") + value + b"s.", "m/data/0": storage})


def repeated(value: bytes, times: int) -> bytes:
    return b"](" + value + b"q\x00" + b"h\x00" * (times - 1) + b"e"


def nemo(extra: dict[str, bytes | str]) -> bytes:
    return gzip.compress(tar({"model_weights.ckpt": torch(view([8], [1])), **extra}), 6)


def ranks(count: int, checkpoint: bytes) -> bytes:
    names = [f"mp_rank_{rank:02}/model_weights.ckpt" for rank in range(count)]
    return gzip.compress(tar({names[0]: checkpoint, **dict.fromkeys(names[1:], names[0])}))


def gzip_bomb() -> bytes:
    header = tarfile.TarInfo("model_weights.ckpt")
    header.size = 7 << 30
    return gzip.compress(header.tobuf()) + gzip.compress(bytes(64 << 20)) * 113


def aliases() -> bytes:
    levels = (f"a{level + 1}: &a{level + 1} [{', '.join([f'*a{level}'] * 9)}]\n" for level in range(30))
    return ("a0: &a0 [x]\n" + "".join(levels)).encode()


# `check` must refuse each of these.
PAST: dict[str, Callable[[], bytes]] = {
    "tensors.onnx": lambda: onnx(field(5, field(1, 0) + field(2, 1) + field(8, b"w")) * TENSORS),
    "tensors.pb": lambda: tensorflow_constant(1, b"", 1) * TENSORS,
    "tensors.gguf": lambda: gguf(TENSORS, 0, bytes(32 * TENSORS)),
    "tensors.pt": lambda: torch(repeated(view([1], [1]), TENSORS)),
    "tensors.npz": lambda: zip_of_names(4 * TENSORS),
    "tensors.safetensors": lambda: safetensors(
        b"{%s}"
        % b",".join(b'"%d":{"dtype":"U8","shape":[0],"data_offsets":[0,0]}' % n for n in range(TENSORS))
    ),
    "nodes.onnx": lambda: onnx(field(1, onnx_node(b"Relu")) * NODES),
    "nodes.pb": lambda: field(1, field(1, b"n") + field(2, b"NoOp")) * NODES,
    "deep-graphs.onnx": lambda: onnx(nested(lambda it: field(1, onnx_node(b"If") + field(5, field(6, it))))),
    "deep-types.onnx": lambda: onnx(
        field(11, field(1, b"x") + field(2, nested(lambda it: field(4, field(1, it)))))
    ),
    "deep.gguf": lambda: gguf_array(struct.pack("<IQ", 9, 1) * DEEP + struct.pack("<IQ", 0, 0)),
    "deep.pt": lambda: torch(view([1], [1]) + b"\x85" * DEEP),
    "deep.pbtxt": lambda: b"node { attr { value { " + b"func { attr { value { " * DEEP,
    "deep.safetensors": lambda: safetensors(b'{"__metadata__":{"k":' + b"[" * DEEP),
    "deep.npy": lambda: b"\x93NUMPY\x01\x00" + struct.pack("<H", DEEP) + b"{'descr': ".ljust(DEEP, b"["),
    "calls.onnx": lambda: onnx_calls(40),
    "axes.npy": lambda: npy((1,) * 65, b"\0"),
    "header.safetensors": lambda: safetensors(b"{" + b" " * HEADER + b"}"),
    "header.gguf": lambda: gguf_array(struct.pack("<IQ", 8, HEADER // 8) + bytes(HEADER)),
    "header.npy": lambda: npy((), b"\0", padding=1 << 20),
    "header.safetensors.index.json": lambda: (
        json.dumps({"weight_map": {"w": "a.safetensors"}}).encode().ljust(HEADER)
    ),
    "header.nemo": lambda: nemo({"n" * (5 << 20): b""}),
    "pickled-nones.pt": lambda: torch(b"N" * HEADER),
    "pickled-lists.pt": lambda: torch(b"]" * HEADER),
    "pickled-marks.pt": lambda: torch(b"(" * HEADER),
    "pickled-tuples.pt": lambda: torch(b"N" + b"\x85" * HEADER),
    "pickled-memo.pt": lambda: torch(b"N" + b"\x94" * HEADER),
    "pickled-items.pt": lambda: torch(b"]Na" * (HEADER // 3)),
    "pickled-classes.pt": lambda: torch(b"ca\nb\n" * (HEADER // 5)),
    "many-names.pt": lambda: torch(text(" " * (12 << 20)) + b"0" + repeated(view([1], [1]), TENSORS - 9)),
    "references.pt": lambda: torch(view([1], [1]) + b"2\x86" * 60),
    "sparse.onnx": lambda: onnx_sparse(2, b"\1", ENORMOUS),
    "sparse.pt": lambda: torch(sparse([ENORMOUS], 1)),
    "sparse-values.pt": lambda: torch(sparse([1, 1 << 24], 1000)),
    "sparse-indices.pt": lambda: torch(sparse([1], ENORMOUS)),
    "broadcast.pt": lambda: torch(view([ENORMOUS], [0])),
    "tied.pt": lambda: torch(repeated(view([1 << 20], [1], 1 << 20), 100_000), bytes(1 << 20)),
    "repeated.pb": lambda: tensorflow_constant(4, field(7, 1), ENORMOUS),
    "repeated-strings.pb": lambda: tensorflow_constant(7, field(8, b"s"), ENORMOUS),
    "deflated.npz": lambda: zipped({"w.npy": npy((1 << 30,), bytes(1 << 30))}),
    "deflated-asset.npz": lambda: zipped({"w.npy": npy((1,), b"\1"), "notes": bytes(1 << 30)}),
    "deflated-storage.pt": lambda: torch(view([1], [1], 1 << 30, 1 << 29), bytes(1 << 30)),
    "gzipped.nemo": gzip_bomb,
    "links.nemo": lambda: nemo({"0": bytes(64 << 20), **{str(number): "0" for number in range(1, 5000)}}),
    "twice-compressed.nemo": lambda: ranks(90, torch(view([1], [1], LARGEST, 1 << 20), bytes(LARGEST))),
}

# These need only stay within the caps.
WITHIN: dict[str, Callable[[], bytes]] = {
    "largest-sparse.onnx": lambda: onnx_sparse(2, b"\1", LARGEST),
    "largest-sparse-2-bits.onnx": lambda: onnx_sparse(25, b"\1", 4 * LARGEST),
    "largest-sparse-4-bits.onnx": lambda: onnx_sparse(23, b"\1", LARGEST),
    "largest-broadcast.pt": lambda: torch(view([LARGEST], [0])),
    "largest-scattered.pt": lambda: torch(view([2] * 28, [0, 1] * 14, 16), bytes(range(16))),
    "largest-repeated.pb": lambda: tensorflow_constant(4, field(7, 1), LARGEST),
    "largest-strings.pb": lambda: tensorflow_constant(7, field(8, b""), LARGEST // 8),
    "largest-deflated.npz": lambda: zipped({"w.npy": npy((LARGEST,), bytes(LARGEST))}),
    "largest-transposed.npz": lambda: zipped(
        {"w.npy": npy((1 << 14, LARGEST >> 14), bytes(LARGEST), fortran=True)}
    ),
    "largest-thin.npz": lambda: zipped({"w.npy": npy((1 << 8, LARGEST >> 8), bytes(LARGEST), fortran=True)}),
    "largest-text.npz": lambda: zipped({"w.npy": npy((10**7,), b"a" * 10**7, dtype="|S1")}),
    "largest-pickle.pt": lambda: torch(b"](" + b"]Na" * 3_800_000 + view([1], [1]) + b"e"),
    "largest-config.nemo": lambda: nemo({"model_config.yaml": b"- 1\n" * (LARGEST // 4)}),
    "most-names.pt": lambda: torch(repeated(view([1], [1]), 130_000)),
    "longest-name.pt": lambda: torch(
        b"}"
        + text("n" * (1 << 20))
        + view([1], [1])
        + b"s"
        + text("m")
        + repeated(view([1], [1]), 130_000)
        + b"s"
    ),
    "most-members.nemo": lambda: nemo({str(number): b"" for number in range(16_000)}),
    "aliases.nemo": lambda: nemo({"model_config.yaml": aliases()}),
    "deep-config.nemo": lambda: nemo({"model_config.yaml": b"[" * DEEP}),
}
