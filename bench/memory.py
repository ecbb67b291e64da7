"""The translation memory at size: fuzzy look-ups against PostgreSQL's pg_trgm, their recall, and the cost to a plan.

usage: bench/memory.py [ENTRIES]
"""

from __future__ import annotations

import http.client
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from cluster import Postgres
from measure import CORPUS, TOLKA, Command, print_header, print_row, succeed
from rapidfuzz.distance import Levenshtein
from server import first_line, started

ENTRIES = 1_000_000
QUERIES_PER_RANGE = 500
PEER_QUERIES = 12
PLANS = 3
RANGES = {"85% and above": (0.85, 1.0), "75% to 85%": (0.75, 0.85)}
KANA = "あいうえおかきくけこさしすせそたちつてとなにのまみめもらりるれろん"
KATAKANA = "アイウエカキクコサシスセタチツテトナニフプマメラリルレロンー"
# Planning asks the engine nothing, so it need not exist.
CONFIG = """
[engines.unused]
kind = "openai"
base_url = "http://127.0.0.1:9/v1"
model = "unused"
"""


@dataclass
class Text:
    """A language's made-up sentences, as lists of words."""

    language: str
    space: str
    sentences: list[list[str]]

    def edited(self, generator: random.Random, index: int) -> str:
        """The sentence with a few words replaced, added, dropped or misspelt."""
        words = list(self.sentences[index])
        for _ in range(generator.randint(1, 5)):
            at, other = generator.randrange(len(words)), generator.choice(generator.choice(self.sentences))
            cut = generator.randrange(len(words[at]))
            misspelt = words[at][:cut] + other[0] + words[at][cut + 1 :]
            words[at : at + 1] = generator.choice([[other], [other, words[at]], [], [misspelt]])
        return self.space.join(words)


def english(generator: random.Random, count: int) -> Text:
    """Each word follows its predecessor as in real news text, so common phrases recur as they really do."""
    words = re.findall(r"[A-Za-z]+", (CORPUS / "mt/ntrex.en").read_text())
    following = defaultdict(list)
    for word, successor in zip(words, words[1:] + words[:1], strict=True):
        following[word].append(successor)

    def sentence() -> list[str]:
        chain = [generator.choice(words)]
        for _ in range(generator.randint(5, 21)):
            chain.append(generator.choice(following[chain[-1]]))
        return chain

    return Text("en", " ", [sentence() for _ in range(count)])


def japanese(generator: random.Random, count: int) -> Text:
    """Made-up words of kanji and kana with Zipf's frequencies, between real particles and endings."""
    kanji = [chr(0x4E00 + offset) for offset in generator.sample(range(20_000), 2000)]
    zipf = list(accumulate(1 / rank for rank in range(10, 20_010)))

    def word() -> str:
        stem = "".join(generator.choices(kanji, cum_weights=zipf[:2000], k=2))
        loan = "".join(generator.choices(KATAKANA, k=generator.randint(3, 5)))
        return generator.choice([stem, stem, stem[0] + "".join(generator.choices(KANA, k=2)), loan])

    vocabulary = [word() for _ in zipf]
    particles, endings = (
        ["の", "の", "を", "に", "は", "が", "で", "と", "から"],
        ["します", "です", "しました", "してください"],
    )

    def sentence() -> list[str]:
        nouns = generator.choices(vocabulary, cum_weights=zipf, k=generator.randint(4, 12))
        return [part for noun in nouns for part in (noun, generator.choice(particles))][:-1] + [
            generator.choice(endings)
        ]

    return Text("ja", "", [sentence() for _ in range(count)])


def write_tmx(path: Path, text: Text) -> None:
    with path.open("w") as file:
        file.write(f'<tmx version="1.4"><header srclang="{text.language}"/><body>\n')
        for words in text.sentences:
            source, target = text.space.join(words), text.space.join(reversed(words))
            file.write(f'<tu><tuv xml:lang="{text.language}"><seg>{source}</seg></tuv>')
            file.write(f'<tuv xml:lang="de"><seg>{target}</seg></tuv></tu>\n')
        file.write("</body></tmx>\n")


def queries(generator: random.Random, text: Text, low: float, high: float) -> list[tuple[str, str]]:
    """Pairs of a query and the stored sentence that it resembles."""
    pairs: list[tuple[str, str]] = []
    while len(pairs) < QUERIES_PER_RANGE:
        index = generator.randrange(len(text.sentences))
        query, stored = text.edited(generator, index), text.space.join(text.sentences[index])
        if low <= Levenshtein.normalized_similarity(query, stored) < high:
            pairs.append((query, stored))
    return pairs


def search(url: str, key: str, language: str, pairs: list[tuple[str, str]]) -> tuple[list[float], float]:
    """The seconds of each request over HTTP, and the share that found their sentence."""
    connection, times, found = http.client.HTTPConnection(urlsplit(url).netloc), [], 0
    for query, stored in pairs:
        arguments = urlencode({"text": query, "source_language": language, "target_language": "de", "min_score": 0.75})
        start = time.perf_counter()
        connection.request("GET", f"/v1/memory/search?{arguments}", headers={"Authorization": f"Bearer {key}"})
        answer = connection.getresponse().read()
        times.append(time.perf_counter() - start)
        found += any(match["source"] == stored for match in json.loads(answer)["data"])
    return times, found / len(pairs)


def trigram_milliseconds(text: Text, pairs: list[tuple[str, str]]) -> float:
    """The median of a GIN search at the threshold 0.5. Each query runs warm."""
    rows = "\n".join(text.space.join(words) for words in text.sentences)
    script = f"""CREATE EXTENSION pg_trgm; CREATE TABLE memory (source text); COPY memory FROM STDIN;\n{rows}\n\\.
        CREATE INDEX ON memory USING gin (source gin_trgm_ops); VACUUM ANALYZE memory;
        SET pg_trgm.similarity_threshold = 0.5;\n\\timing on\n"""
    for query, _ in pairs:
        script += 2 * f"SELECT source FROM memory WHERE source % '{query}' ORDER BY source <-> '{query}' LIMIT 25;\n"
    with ExitStack() as cleanup:
        server = Postgres(cleanup, "-c shared_buffers=1GB -c maintenance_work_mem=512MB")
        psql: Command = [server.programs / "psql", server.url, "-qAt", "-v", "ON_ERROR_STOP=1"]
        output = subprocess.run(psql, input=script, capture_output=True, text=True, check=True).stdout
    return statistics.median(float(taken) for taken in re.findall(r"Time: ([\d.]+) ms", output)[1::2])


def plan(path: Path, env: Mapping[str, str]) -> tuple[float, float]:
    """The best time of a dry run, and the share of the words that it would reuse."""
    command: Command = [
        TOLKA,
        "translate",
        path,
        "--from",
        "en",
        "--to",
        "de",
        "--engine",
        "unused",
        "--dry-run",
        "--json",
    ]
    runs = [succeed(command, env) for _ in range(PLANS)]
    totals = json.loads(runs[0].output)["plan"]["totals"]
    return min(run.seconds for run in runs), totals["reused_words"] / totals["words"]


def home(folder: Path) -> dict[str, str]:
    folder.mkdir()
    (folder / "config.toml").write_text(CONFIG)
    return {"TOLKA_HOME": str(folder), "TOLKA_RATE_LIMIT": "0"}


def compare_plans(scratch: Path, generator: random.Random, text: Text, full: Mapping[str, str]) -> None:
    segments, empty = len(text.sentences) // 10, home(scratch / "empty")
    new, known = english(generator, segments).sentences, generator.sample(text.sentences, segments)
    print_header(f"Planning {segments:,} strings", "Empty memory, s", "Full memory, s", "Ratio", "Words reused")
    for name, sentences in [("All new", new), ("Half known", new[::2] + known[::2]), ("All known", known)]:
        path = scratch / "strings.json"
        path.write_text(json.dumps({f"key{number}": " ".join(words) for number, words in enumerate(sentences)}))
        (before, _), (after, reused) = plan(path, empty), plan(path, full)
        print_row(name, f"{before:.2f}", f"{after:.2f}", f"{after / before:.2f}", f"{reused:.0%}")


def main(scratch: Path, entries: int = ENTRIES) -> None:
    generator, rows = random.Random(1), []
    for make in (english, japanese):
        text = make(generator, entries)
        env, tmx = home(scratch / text.language), scratch / "memory.tmx"
        write_tmx(tmx, text)
        imported = succeed([TOLKA, "memory", "import", tmx], env)
        if make is english:
            compare_plans(scratch, generator, text, env)
        key = json.loads(succeed([TOLKA, "keys", "create", "--name", "bench", "--json"], env).output)["key"]
        asked = [queries(generator, text, *bounds) for bounds in RANGES.values()]
        with started([TOLKA, "serve", "--listen", "127.0.0.1:0"], env, scratch / "log") as server:
            url = first_line(server).split()[-1]
            results = [search(url, key, text.language, pairs) for pairs in asked]
        ours = 1000 * statistics.median(taken for times, _ in results for taken in times)
        sample = [pair for pairs in asked for pair in pairs[: PEER_QUERIES // len(asked)]]
        theirs = trigram_milliseconds(text, sample)
        speeds = [f"{imported.seconds:.0f} s, {imported.megabytes:.0f} MB", f"{ours:.1f}", f"{theirs:.0f}"]
        rows.append([text.language, *speeds, f"{theirs / ours:.0f}", *(f"{recall:.1%}" for _, recall in results)])
    found = [f"Found, {name}" for name in RANGES]
    print_header(f"{entries:,} entries", "Import and index", "Look-up, ms", "pg_trgm, ms", "Ratio", *found)
    for row in rows:
        print_row(*row)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
