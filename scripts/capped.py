"""Runs the command as a server would run it on a stranger's file: in 2 GiB and 10 s."""

import os
import resource
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

MEMORY = 2 << 30
SECONDS = 10
# The cap is on CPU time, which a busy machine does not stretch. This catches a process that only waits.
PATIENCE = 12 * SECONDS


@dataclass
class Run:
    """How a command ended. A negative status is a signal."""

    status: int
    cpu_seconds: float
    peak_bytes: int
    output: str


def run(binary: Path, *arguments: str | Path) -> Run:
    """Runs to the end, and keeps the last of what was printed."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen([binary, *arguments], stdout=output, stderr=output, preexec_fn=cap)
        timer = threading.Timer(PATIENCE, child.kill)
        timer.start()
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        timer.cancel()
        timer.join()
        output.seek(max(0, output.seek(0, os.SEEK_END) - 2000))
        text = output.read().decode(errors="replace")
    return Run(child.returncode, used.ru_utime + used.ru_stime, used.ru_maxrss << 10, text)
