"""The whole `tolka translate` command against CTranslate2, on t5-small."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

from measure import CORPUS, TOLKA, Run, peer, print_header, print_row, succeed
from sacrebleu.metrics.chrf import CHRF

REPEATS = 2
# A configured model keeps the comparison on t5-small even where the hub serves a better one.
CONFIG = """
[engines.t5]
kind = "local"
model = "google-t5/t5-small"
"""


def translate(lines: list[str], quality: str, threads: int, scratch: Path) -> tuple[Run, list[str]]:
    source, output = scratch / "lines.json", scratch / "lines.de.json"
    source.write_text(json.dumps(lines))
    with tempfile.TemporaryDirectory(dir=scratch) as home:
        (Path(home) / "config.toml").write_text(CONFIG)
        options = ["--from", "en", "--to", "de", "--engine", "t5", "--quality", quality, "--force"]
        environment = {"TOLKA_HOME": home, "TOLKA_THREADS": str(threads)}
        result = succeed([TOLKA, "translate", source, "-o", output, *options], environment)
    return result, json.loads(output.read_text())


def main(scratch: Path) -> None:
    source = CORPUS / "mt/ntrex.en"
    lines = source.read_text().splitlines()
    references = [(CORPUS / "mt/ntrex.de").read_text().splitlines()]
    words = sum(len(line.split()) for line in lines)
    translate(lines[:1], "lite", 1, scratch)  # Downloads and packs the model.
    print_header("Tier", "Threads", "Words/s", "Peer", "Ratio", "Whole commands", "chrF2", "Peer", "MB", "Peer")
    for quality, beam in (("lite", 1), ("standard", 4)):
        for threads in (1, 2):
            peer_output = scratch / "peer.de"
            arguments = [str(source), "de", str(threads), "--beam", str(beam), "--out", str(peer_output)]
            ours, theirs = [], []
            for _ in range(REPEATS):
                result, translations = translate(lines, quality, threads, scratch)
                ours.append(result)
                theirs.append(succeed(peer("ctranslate.py", *arguments, "--no-warmup")))
            seconds = min(result.seconds for result in ours)
            peer_speed = max(json.loads(result.output)["words_per_second"] for result in theirs)
            print_row(
                quality,
                threads,
                f"{words / seconds:,.0f}",
                f"{peer_speed:,.0f}",
                f"{words / seconds / peer_speed:.1f}",
                f"{min(result.seconds for result in theirs) / seconds:.1f}",
                f"{CHRF().corpus_score(translations, references).score:.1f}",
                f"{CHRF().corpus_score(peer_output.read_text().splitlines(), references).score:.1f}",
                f"{max(result.megabytes for result in ours):.0f}",
                f"{max(result.megabytes for result in theirs):.0f}",
            )
