#!/usr/bin/env python3
"""Build Tolka, run the benchmarks beside their peers, and print the tables of docs/performance.md.

usage: bench/run.py [NAME...]
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from measure import PROJECT

BENCHMARKS = [
    "engine",
    "formats",
    "commands",
    "interfaces",
    "scaling",
    "pdf",
    "server",
    "llm",
    "memory",
    "projects",
    "web",
    "sync",
    "nodes",
    "overload",
]


def main(names: list[str]) -> None:
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"{__doc__}\nNAME is one of: {', '.join(BENCHMARKS)}")
    build = ["cargo", "build", "--release", "--workspace", "--bin", "tolka", "--example", "round_trip"]
    subprocess.run(build, cwd=PROJECT, check=True)
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            import_module(name).main(Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
