"""Every tensor of GPT-2 through a VarBuilder, beside candle's own builders."""

from harness.inputs import GPT2
from harness.jobs import Rust
from harness.row import Row, Task

from rows.checkpoints import gpt2_pt

OURS, AS_BF16 = Task(Rust("var_builder")), Task(Rust("var_builder_bf16"))

ROWS = [
    Row("safetensors", GPT2, OURS, {"candle": Rust("candle_from_safetensors")}, 2, rested=True),
    Row("safetensors, as bf16", GPT2, AS_BF16, {"candle": Rust("candle_from_safetensors_bf16")}, 2),
    Row(".pt", gpt2_pt, OURS, {"candle": Rust("candle_from_pth")}, 2),
]
