"""What is compared with what."""

from dataclasses import dataclass, field

from harness.inputs import Input
from harness.jobs import Command, Job, Rust


@dataclass(frozen=True)
class Task:
    """One job of ours, as a call of the library and as a run of the command."""

    library: Job | None
    command: Job | None = None
    most_heap_mib: int | None = None


LIST = Task(Rust("list"), Command("inspect {path}"), 16)
TO_F32 = Task(Rust("to_f32"))
CONVERT = Task(Rust("convert"), Command("convert {path} {out}/out.safetensors"), 128)


@dataclass(frozen=True)
class Row:
    name: str
    input: Input
    ours: Task
    peers: dict[str, Job] = field(default_factory=dict)
    # How many times faster than the best peer we mean to be: the library if it is timed, else the command.
    goal: float | None = None
    command_goal: float | None = None
    # Whether to time it also in fresh processes, after the machine has rested.
    rested: bool = False
    # Whether the input is dropped from the page cache before each run.
    cold: bool = False
    runs: int = 7
