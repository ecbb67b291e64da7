"""What the benchmarks share: where things are, and how a command is timed."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("TOLKA_SHARED", PROJECT.parent / "shared"))
CORPUS = SHARED / "corpus"
TOLKA = PROJECT / "target/release/tolka"
ROUND_TRIP = PROJECT / "target/release/examples/round_trip"

# 3 means done, with some segments kept.
SUCCESSES = (0, 3)
# The status of `timeout`.
TIMED_OUT = 124

Command = Sequence[str | Path]


@dataclass
class Run:
    seconds: float
    megabytes: float
    status: int
    output: str


def run(command: Command, env: Mapping[str, str] | None = None) -> Run:
    """Time a whole command. GNU time starts it, so that its peak memory does not include this interpreter's."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command],
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
        return Run(seconds, int(peak.read().split()[-1]) / 1024, done.returncode, done.stdout)


def clock(command: Command, env: Mapping[str, str] | None = None) -> tuple[float, str]:
    """A command's seconds and output, with no other process around it: some take only milliseconds."""
    environment, start = {**os.environ, **(env or {})}, time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode not in SUCCESSES:
        raise subprocess.CalledProcessError(done.returncode, command, done.stdout, done.stderr)
    return seconds, done.stdout.decode()


def succeed(command: Command, env: Mapping[str, str] | None = None) -> Run:
    """Like `run`, but a failure ends the benchmark."""
    result = run(command, env)
    if result.status not in SUCCESSES:
        sys.exit(f"{' '.join(map(str, command))} exits {result.status}")
    return result


def peer(name: str, *arguments: str | Path) -> Command:
    return [sys.executable, SHARED / "peers" / name, *arguments]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
