"""Runs every command on each file of hostile_files.py, within the caps of capped.py.

    python scripts/check_limits.py target/release/tensorhold FOLDER [PATTERN...]

The files, about 2 GB, are made in FOLDER and kept for the next run.
"""

import argparse
import fnmatch
import multiprocessing
import shutil
import sys
from pathlib import Path

import capped
from hostile_files import PAST, WITHIN

MOST_WRITTEN = 2 << 30


def make(path: Path) -> None:
    path.write_bytes((PAST | WITHIN)[path.name]())


def try_file(binary: Path, path: Path, out: Path, only_check: bool) -> bool:
    """Prints each command's status and CPU time, and says whether all is well."""
    commands: list[list[str | Path]] = [
        ["check", path],
        ["stats", path],
        ["diff", path, path],
        ["extract", path, "w", "--raw", "-o", out / "w.bin"],
        ["convert", path, f"{out}/model/", "--dtype", "f32"],
        ["graph", path, "-o", out / "model.svg"],
    ]
    runs, written = {}, 0
    for command in commands[:1] if only_check else commands:
        out.mkdir()
        runs[command[0]] = capped.run(binary, *command)
        written = max(written, sum(file.stat().st_size for file in out.rglob("*")))
        shutil.rmtree(out)
    is_well = all(run.status in (0, 1, 2) for run in runs.values()) and written <= MOST_WRITTEN
    is_well &= path.name not in PAST or runs["check"].status == 1
    print(
        f"{'ok   ' if is_well else 'FAULT'} {path.name} ({path.stat().st_size} bytes):",
        *(f"{name} {run.status} in {run.cpu_seconds:.1f} s," for name, run in runs.items()),
        f"{max(run.peak_bytes for run in runs.values()) >> 20} MiB held, {written >> 20} MiB written",
    )
    said = [line for line in runs["check"].output.splitlines() if not line.startswith("hint")] or [""]
    print("     ", said[-2:][0].replace(f"{path}: ", "")[-160:], flush=True)
    return is_well


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--only-check", action="store_true", help="run no other command")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    names = [
        name for name in PAST | WITHIN if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)
    ]
    faults = 0
    for path in (options.folder / name for name in names):
        if not path.exists():
            # A command's peak memory would count what this process held.
            maker = multiprocessing.Process(target=make, args=[path])
            maker.start()
            maker.join()
        faults += not try_file(options.binary, path, options.folder / "out", options.only_check)
    print(f"{len(names)} files, {faults} with a fault")
    return 1 if faults or not names else 0


if __name__ == "__main__":
    sys.exit(main())
