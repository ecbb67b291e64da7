"""The whole `tolka translate --engine pseudo` command, database included, against the format peers' whole commands."""

from __future__ import annotations

import random
import shutil
import subprocess
from pathlib import Path

from formats import PEERS
from measure import CORPUS, TIMED_OUT, TOLKA, Command, clock, peer, print_header, print_row
from memory import english
from scaling import TEXT, TEXT_FORMATS, write_document

SMALL_GOAL = 3
LARGE_BYTES = 10_000_000
# Word's file is as large once it is unpacked.
LARGE_PARAGRAPHS = 80_000
PEER_SECONDS = 10


def best(command: Command, output: Path, repeats: int) -> float:
    times = []
    for _ in range(repeats):
        output.unlink(missing_ok=True)
        times.append(clock(command, {"TOLKA_HOME": str(output.with_name("home"))})[0])
    return min(times)


def ours(path: Path, output: Path, repeats: int) -> float:
    command: Command = [TOLKA, "translate", path, "--from", "en", "--to", "de", "--engine", "pseudo", "-o", output]
    return best(command, output, repeats)


def theirs(name: str, path: Path, output: Path, repeats: int) -> float | None:
    """None if the peer cannot read the file."""
    try:
        return best(["timeout", str(PEER_SECONDS), *peer(name, path, output)], output, repeats)
    except subprocess.CalledProcessError as error:
        return PEER_SECONDS if error.returncode == TIMED_OUT else None


def corpus(scratch: Path) -> None:
    print_header("Format", "Peer", "Files", "ms", "Peer's ms", "Ratio", "Worst file", f"Files under {SMALL_GOAL}")
    for name, formats in PEERS.items():
        for folder in formats.split():
            times = []
            for path in sorted((CORPUS / folder).iterdir()):
                output = scratch / f"output{path.suffix}"
                if their_time := theirs(name, path, output, 2):
                    times.append((ours(path, output, 5), their_time))
            totals, ratios = [sum(side) for side in zip(*times, strict=True)], [b / a for a, b in times]
            row = [*(f"{1000 * total:,.0f}" for total in totals), f"{totals[1] / totals[0]:.1f}", f"{min(ratios):.1f}"]
            print_row(folder, f"`{name}`", len(times), *row, sum(ratio < SMALL_GOAL for ratio in ratios))


def first_use(scratch: Path) -> None:
    source, output, times = scratch / "short.txt", scratch / "output.txt", []
    source.write_text(TEXT)
    for _ in range(5):
        shutil.rmtree(scratch / "home", ignore_errors=True)
        times.append(ours(source, output, 1))
    print_header("One line: ms with a new home", "With a used one")
    print_row(f"{1000 * min(times):.0f}", f"{1000 * ours(source, output, 5):.0f}")


def write_large(path: Path, sentences: list[str]) -> None:
    head, entry, tail = TEXT_FORMATS[path.suffix[1:]]
    with path.open("w") as file:
        size = file.write(head)
        for number, sentence in enumerate(sentences, 1):
            size += file.write(entry.replace(TEXT, sentence).replace("#", str(number)).replace("\0", "#"))
            if size >= LARGE_BYTES:
                break
        file.write(tail)


def large(scratch: Path) -> None:
    sentences = [" ".join(words).capitalize() + "." for words in english(random.Random(3), 150_000).sentences]
    formats = [(name, "toolkit.py") for name in PEERS["toolkit.py"].split() if name in TEXT_FORMATS]
    print_header("10 MB of", "ms", "Peer's ms", "Ratio")
    for extension, name in [*formats, ("docx", "argos_files.py")]:
        path, output = scratch / f"large.{extension}", scratch / f"output.{extension}"
        if extension == "docx":
            write_document(path, LARGE_PARAGRAPHS)
        else:
            write_large(path, sentences)
        if their_time := theirs(name, path, output, 1):
            our_time, over = ours(path, output, 2), "over " if their_time == PEER_SECONDS else ""
            cells = [f"{1000 * our_time:,.0f}", f"{over}{1000 * their_time:,.0f}", f"{over}{their_time / our_time:.1f}"]
            print_row(extension, *cells)


def main(scratch: Path) -> None:
    first_use(scratch)
    corpus(scratch)
    large(scratch)
