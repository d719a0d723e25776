"""Time tensorhold beside its peers, and print a Markdown table for the `ROWS` of each module in `rows`."""

import argparse
import importlib
import pkgutil
import re

import rows

from harness import table
from harness.jobs import clear_output
from harness.row import Row


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the rows whose `module: name` matches")
    parser.add_argument("--prepare", action="store_true", help="build and make the inputs, but time nothing")
    parser.add_argument("--no-rest", action="store_true", help="leave out the rested runs, which are slow")
    arguments = parser.parse_args()
    sections: dict[str | None, list[Row]] = {}
    for name in (found.name for found in pkgutil.iter_modules(rows.__path__)):
        module = importlib.import_module(f"rows.{name}")
        if chosen := [row for row in module.ROWS if re.search(arguments.pattern, f"{name}: {row.name}")]:
            sections[module.__doc__] = chosen
    every = [row for chosen in sections.values() for row in chosen]
    jobs = [job for row in every for job in (row.ours.library, row.ours.command, *row.peers.values()) if job]
    for job in {type(job): job for job in jobs}.values():
        job.build()
    for row in every:
        row.input()
    if arguments.prepare:
        return
    for title, chosen in sections.items():
        print(f"\n{title}\n\n{table.HEAD}")
        for row in chosen:
            print(table.line(row, row.rested and not arguments.no_rest), flush=True)
    clear_output()


if __name__ == "__main__":
    main()
