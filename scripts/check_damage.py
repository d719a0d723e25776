"""Damages each file of each model, and requires that `check` exits 0 or 1 within the caps of capped.py.

    python scripts/check_damage.py target/release/tensorhold MODEL... [--times 100]

A model is a file or a folder, so `models/*` names all in a folder. For a file that needs its
neighbours, `--with-neighbours` copies and damages its whole folder. The same seed gives the same damage.
"""

import argparse
import itertools
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import capped

EDGES = [b"\x00", b"\xff", b"\x7f", b"\x80", b"\xff" * 4, b"\xff\xff\xff\x7f", b"\xff" * 8, b"9" * 8]


def damaged(whole: bytes, chance: random.Random) -> bytes:
    """Cut short, or with a few bytes changed, most often near an end, where headers are."""
    if chance.random() < 0.25:
        return whole[: chance.randrange(len(whole))]
    data = bytearray(whole)
    for _ in range(chance.randint(1, 4)):
        near = chance.randrange(min(len(data), 1024))
        at = chance.choice([near, len(data) - 1 - near, chance.randrange(len(data))])
        new = chance.choice(
            [chance.randbytes(1), bytes([data[at] ^ 1 << chance.randrange(8)]), chance.choice(EDGES)]
        )
        data[at : at + len(new)] = new[: len(data) - at]
    return bytes(data)


def try_model(binary: Path, model: Path, options: argparse.Namespace) -> list[capped.Run]:
    """Works on a copy, which is kept only if it shows a fault."""
    scratch = Path(tempfile.mkdtemp(prefix="damaged-"))
    copy = scratch / model.name
    if options.with_neighbours:
        shutil.copytree(model.parent, scratch, dirs_exist_ok=True, copy_function=shutil.copyfile)
    elif model.is_dir():
        shutil.copytree(model, copy, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(model, copy)
    files = sorted(path for path in scratch.rglob("*") if path.is_file())
    chance = random.Random(f"{options.seed} {model.name}")
    runs = []
    for file, attempt in itertools.product(files, range(options.times)):
        whole = file.read_bytes()
        file.write_bytes(damaged(whole, chance) if whole else chance.randbytes(4))
        mode = ["--no-mmap"] if attempt % 2 else []
        runs.append(capped.run(binary, "check", copy, *mode))
        if runs[-1].status not in (0, 1):
            print(f"FAULT: check {copy} {' '.join(mode)}: {runs[-1]}")
            return runs
        file.write_bytes(whole)
    shutil.rmtree(scratch)
    return runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--times", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--with-neighbours", action="store_true")
    options = parser.parse_args()
    runs = [run for model in options.models for run in try_model(options.binary, model, options)]
    statuses = Counter(run.status for run in runs)
    seconds, peak = max(run.cpu_seconds for run in runs), max(run.peak_bytes for run in runs)
    print(
        f"{len(options.models)} models, {len(runs)} runs, exit statuses {dict(sorted(statuses.items()))};",
        f"at most {seconds:.2f} s and {peak >> 20} MiB",
    )
    return 0 if statuses.keys() <= {0, 1} else 1


if __name__ == "__main__":
    sys.exit(main())
