"""The whole `tolka translate` command against that of CTranslate2, on t5-small."""

from __future__ import annotations

import json
import tempfile
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from clients import PAIR, Rest
from measure import CORPUS, TOLKA, Run, peer, print_header, print_row, succeed
from sacrebleu.metrics.chrf import CHRF
from server import first_line, started

# A configured model keeps the comparison on t5-small even where the hub serves a better one.
CONFIG = """
[engines.t5]
kind = "local"
model = "google-t5/t5-small"
"""
BEAMS = {"lite": 1, "standard": 4}
# The peer's libraries each have a switch of their own.
AVX2 = {
    "TOLKA_PORTABLE": "1",
    "CT2_FORCE_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}
ONE_SENTENCE = "The meeting starts at nine tomorrow."
CALLS = 96
Result = tuple[Run, list[str]]


def new_home(scratch: Path, threads: int) -> dict[str, str]:
    home = tempfile.mkdtemp(dir=scratch)
    (Path(home) / "config.toml").write_text(CONFIG)
    return {"TOLKA_HOME": home, "TOLKA_THREADS": str(threads), "TOLKA_RATE_LIMIT": "0"}


def ours(lines: list[str], quality: str, threads: int, scratch: Path, env: Mapping[str, str]) -> Result:
    source, output = scratch / "lines.json", scratch / "lines.de.json"
    source.write_text(json.dumps(lines))
    output.unlink(missing_ok=True)
    options = ["--from", "en", "--to", "de", "--engine", "t5", "--quality", quality]
    result = succeed([TOLKA, "translate", source, "-o", output, *options], {**new_home(scratch, threads), **env})
    return result, json.loads(output.read_text())


def theirs(lines: list[str], quality: str, threads: int, scratch: Path, env: Mapping[str, str]) -> Result:
    source, output = scratch / "lines.txt", scratch / "lines.de.txt"
    source.write_text("\n".join(lines))
    options = ["--beam", str(BEAMS[quality]), "--out", str(output), "--no-warmup"]
    return succeed(peer("ctranslate.py", source, "de", str(threads), *options), env), output.read_text().splitlines()


def race(
    lines: list[str], quality: str, threads: int, scratch: Path, env: Mapping[str, str], repeats: int
) -> list[Result]:
    """Our best run and the peer's, taken in turns."""
    runs = [[side(lines, quality, threads, scratch, env) for side in (ours, theirs)] for _ in range(repeats)]
    return [min(side, key=lambda result: result[0].seconds) for side in zip(*runs, strict=True)]


def news(lines: list[str], scratch: Path) -> None:
    references = [(CORPUS / "mt/ntrex.de").read_text().splitlines()]
    print_header("Tier", "Threads", "Seconds", "Peer", "Ratio", "chrF2", "Peer", "Peak MB", "Peer")
    settings = [(quality, threads, False) for quality in BEAMS for threads in (1, 2)]
    for quality, threads, is_portable in [*settings, ("lite", 2, True)]:
        results = race(lines, quality, threads, scratch, AVX2 if is_portable else {}, 2 if quality == "lite" else 1)
        print_row(
            f"`{quality}`{', AVX2 only' if is_portable else ''}",
            threads,
            *(f"{run.seconds:.1f}" for run, _ in results),
            f"{results[1][0].seconds / results[0][0].seconds:.1f}",
            *(f"{CHRF().corpus_score(texts, references).score:.1f}" for _, texts in results),
            *(f"{run.megabytes:.0f}" for run, _ in results),
        )


def one_sentence(scratch: Path) -> None:
    print_header("One sentence, from a cold process", "ms", "Peer", "Ratio")
    for quality in BEAMS:
        our_time, their_time = (run.seconds for run, _ in race([ONE_SENTENCE], quality, 2, scratch, {}, 7))
        print_row(f"`{quality}`", f"{1000 * our_time:.0f}", f"{1000 * their_time:.0f}", f"{their_time / our_time:.1f}")


def concurrent_calls(lines: list[str], scratch: Path) -> None:
    env = new_home(scratch, 2)
    key = json.loads(succeed([TOLKA, "keys", "create", "--name", "bench", "--json"], env).output)["key"]
    print_header(f"{CALLS} `translate_text` calls of a sentence each, at once", "Calls a second")
    with started([TOLKA, "serve", "--listen", "127.0.0.1:0"], env, scratch / "log") as server:
        client = Rest(first_line(server).split()[-1], key)

        def call(text: str) -> None:
            assert client.call("translate_text", texts=[text], engine="t5", **PAIR)["translations"]

        call(ONE_SENTENCE)
        for callers in (1, 2, 16):
            start = time.perf_counter()
            with ThreadPoolExecutor(callers) as pool:
                list(pool.map(call, lines[:CALLS]))
            print_row(callers, f"{CALLS / (time.perf_counter() - start):.1f}")


def main(scratch: Path) -> None:
    lines = (CORPUS / "mt/ntrex.en").read_text().splitlines()
    race([ONE_SENTENCE], "lite", 1, scratch, {}, 1)  # Both download and convert the model.
    news(lines, scratch)
    one_sentence(scratch)
    concurrent_calls(lines, scratch)
