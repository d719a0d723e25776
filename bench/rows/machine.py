"""The machine's limits: the barest form of each kind of work."""

from harness.inputs import GPT2
from harness.jobs import Command, Rust
from harness.row import Row, Task

from rows.analysis import F32
from rows.checkpoints import gpt2_gzip

ROWS = [
    Row("copy GPT-2 into fresh huge pages", GPT2, Task(Rust("bare_copy"))),
    Row("fill as many with a constant", GPT2, Task(Rust("bare_fill"))),
    Row("make a map of 100,000 named vectors", GPT2, Task(Rust("bare_named_vectors"))),
    Row("scan 16384 x 4096 f32", F32, Task(Rust("bare_scan"))),
    Row("inflate gzipped GPT-2", gpt2_gzip, Task(Rust("bare_inflate")), runs=3),
    Row("`cp` GPT-2", GPT2, Task(None, Command("{path} {out}", "cp"))),
]
