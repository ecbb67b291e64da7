"""PDFs against argos-translate-files on the corpus, and time and memory as the number of pages grows."""

from __future__ import annotations

from pathlib import Path

from formats import REPEATS, whole_commands
from measure import CORPUS, ROUND_TRIP, TIMED_OUT, peer, print_header, print_row, run, succeed

PAPER = CORPUS / "pdf/pdfjs-tracemonkey.pdf"
PAGES_OF_THE_PAPER = 14
# The peer needs many minutes for the paper. It is stopped after this many seconds, which understates the ratio.
PATIENCE = 30


def ours(path: Path, output: Path) -> tuple[float, float]:
    """The seconds of extract plus merge inside the process, and its megabytes."""
    runs = [succeed([ROUND_TRIP, path, output]) for _ in range(REPEATS)]
    return min(float(result.output) for result in runs), runs[0].megabytes


def against_the_peer(scratch: Path) -> None:
    output, rows = scratch / "output.pdf", {}
    for path in sorted((CORPUS / "pdf").iterdir()):
        # The peer takes long enough for one run to tell.
        theirs = run(["timeout", str(PATIENCE), *peer("argos_files.py", path, output)])
        their_time = PATIENCE if theirs.status == TIMED_OUT else float(theirs.output.split()[-1])
        commands = min(whole_commands(path, output) for _ in range(REPEATS))
        rows[path.name] = [ours(path, output)[0], their_time, commands, theirs.seconds]
    rows["All"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    print_header("File", "ms", "`argos_files.py` ms", "Ratio", "Whole commands")
    for name, (our_time, their_time, our_commands, their_command) in rows.items():
        ratios = [f"{ratio:.0f}" for ratio in (their_time / our_time, their_command / our_commands)]
        print_row(name, f"{1000 * our_time:,.1f}", f"{1000 * their_time:,.0f}", *ratios)


def growth(scratch: Path) -> None:
    print_header("Pages", "ms", "MB", "ms a page", "MB a page")
    for copies in (1, 10, 100):
        path, pages = scratch / "long.pdf", copies * PAGES_OF_THE_PAPER
        succeed(["qpdf", "--empty", "--pages", PAPER, ",".join(["1-z"] * copies), "--", path])
        seconds, megabytes = ours(path, scratch / "output.pdf")
        per_page = [f"{figure / pages:.2f}" for figure in (1000 * seconds, megabytes)]
        print_row(f"{pages:,}", f"{1000 * seconds:,.0f}", f"{megabytes:.0f}", *per_page)


def main(scratch: Path) -> None:
    against_the_peer(scratch)
    growth(scratch)
