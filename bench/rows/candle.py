"""Every tensor of GPT-2 through a VarBuilder, beside candle's own builders."""

from harness.inputs import GPT2
from harness.jobs import Row, Rust

from rows.checkpoints import gpt2_pt

OURS, MAPPED, PTH = Rust("var_builder"), Rust("candle_from_safetensors"), Rust("candle_from_pth")
OURS_BF16, MAPPED_BF16 = Rust("var_builder_bf16"), Rust("candle_from_safetensors_bf16")

ROWS = [
    Row("GPT-2 safetensors into candle", GPT2, OURS, "candle", MAPPED, 2),
    Row("GPT-2 safetensors into candle, rested", GPT2, OURS, "candle", MAPPED, 1.5, rested=True),
    Row("GPT-2 safetensors into candle as bf16", GPT2, OURS_BF16, "candle", MAPPED_BF16, 2),
    Row("GPT-2 .pt into candle", gpt2_pt, OURS, "candle", PTH, 2),
    Row("GPT-2 .pt into candle, rested", gpt2_pt, OURS, "candle", PTH, 1.5, rested=True),
]
