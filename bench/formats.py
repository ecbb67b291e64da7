"""Extract plus merge against the Translate Toolkit and argos-translate-files, on the corpus."""

from __future__ import annotations

import json
from pathlib import Path

from measure import CORPUS, ROUND_TRIP, TOLKA, clock, peer, print_header, print_row, run, succeed

REPEATS = 3
PEERS = {
    "toolkit.py": "arb ass csv ftl html json md mdx odp ods odt po properties resx srt strings stringsdict toml ts "
    "txt vtt xliff xml yaml",
    "argos_files.py": "docx epub odp odt pptx",
}


def whole_commands(path: Path, output: Path) -> float:
    """The time of `tolka extract` and then `tolka merge`."""
    extracting, extraction = clock([TOLKA, "extract", path, "--from", "en", "--to", "de"])
    translations = output.with_name("translations.json")
    texts = {segment["id"]: f"«{segment['text']}»" for segment in json.loads(extraction)["segments"]}
    translations.write_text(json.dumps(texts))
    output.unlink(missing_ok=True)
    merging, _ = clock([TOLKA, "merge", path, translations, "--from", "en", "--to", "de", "-o", output])
    return extracting + merging


def compare(name: str, path: Path, scratch: Path) -> list[float] | None:
    """Our time and the peer's, inside the process and as whole commands. None if the peer cannot read the file."""
    output = scratch / f"output{path.suffix}"

    def fresh() -> Path:
        """Overwriting a file makes the file system flush it, which takes longer than many of the files do."""
        output.unlink(missing_ok=True)
        return output

    theirs = [run(peer(name, path, fresh())) for _ in range(REPEATS)]
    if theirs[0].status:
        return None
    return [
        min(float(succeed([ROUND_TRIP, path, fresh()]).output) for _ in range(REPEATS)),
        min(float(result.output.split()[-1]) for result in theirs),
        min(whole_commands(path, output) for _ in range(REPEATS)),
        min(result.seconds for result in theirs),
    ]


def main(scratch: Path) -> None:
    for name, formats in PEERS.items():
        print_header("Format", "Files", "ms", f"`{name}` ms", "Ratio", "Whole commands")
        for folder in formats.split():
            rows = [row for path in sorted((CORPUS / folder).iterdir()) if (row := compare(name, path, scratch))]
            if rows:
                ours, theirs, our_commands, their_commands = map(sum, zip(*rows, strict=True))
                times = [f"{1000 * seconds:,.1f}" for seconds in (ours, theirs)]
                print_row(folder, len(rows), *times, f"{theirs / ours:.1f}", f"{their_commands / our_commands:.0f}")
