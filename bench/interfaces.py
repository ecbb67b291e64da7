"""Every feature through each interface that offers it, on a small input and on one a hundred times as large."""

from __future__ import annotations

import json
import random
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path

from clients import CommandLine, Http, Rest, Stdio, Web
from measure import TOLKA, print_header, print_row, succeed
from memory import Text, english, write_tmx
from server import first_line, started

ROUNDS = 3
CONFIG = "[tiers]\nstandard = 'pseudo'\nlite = 'pseudo'\n"
# What a feature is given, and what its answer must hold.
Input = tuple[Path | str, str]


class Inputs:
    """No two are alike, so nothing is answered from an earlier round."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.numbers, self.generator = folder, count(), random.Random(12)

    def text(self, sentences: int) -> Text:
        return english(self.generator, sentences)

    def path(self, extension: str) -> Path:
        return self.folder / f"input{next(self.numbers)}.{extension}"

    def strings(self, size: int) -> Path:
        path, sentences = self.path("json"), self.text(size).sentences
        path.write_text(json.dumps({f"key{number}": " ".join(words) for number, words in enumerate(sentences)}))
        return path

    def translate_file(self, size: int) -> Input:
        return self.strings(size), "«"

    def translate_text(self, size: int) -> Input:
        return " ".join([word for words in self.text(size).sentences for word in words][:size]), "«"

    def import_glossary(self, size: int) -> Input:
        path = self.path("csv")
        path.write_text("en,fr\n" + "".join(f"part {number},pièce {number}\n" for number in range(size)))
        return path, path.stem

    def import_memory(self, size: int) -> Input:
        path = self.path("tmx")
        write_tmx(path, self.text(size))
        return path, "mported"

    def search_memory(self, words: list[str]) -> Input:
        return " ".join([*words, "today"]), " ".join(reversed(words))

    def start_project(self, size: int) -> Input:
        return self.strings(size), "added"


FEATURES: dict[str, tuple[Callable[[Inputs, int], Input], str, int]] = {
    "Translate a file": (Inputs.translate_file, "strings", 200),
    "Translate text": (Inputs.translate_text, "words", 9),
    "Import a glossary": (Inputs.import_glossary, "terms", 50),
    "Import a memory": (Inputs.import_memory, "entries", 200),
    "Start a project": (Inputs.start_project, "strings", 200),
}


def milliseconds(client: object, feature: str, make: Callable[[], Input]) -> str:
    if not hasattr(client, feature):
        return "not offered"
    times = []
    for _ in range(ROUNDS):
        (given, expected), start = make(), time.perf_counter()
        answer = getattr(client, feature)(given)
        times.append(time.perf_counter() - start)
        assert expected in answer, f"{feature} answered {answer[:2000]}"
    return f"{1000 * statistics.median(times):,.0f}"


def environment(scratch: Path) -> dict[str, str]:
    return {"TOLKA_HOME": str(scratch / "home"), "TOLKA_RATE_LIMIT": "0"}


def connect(scratch: Path, cleanup: ExitStack) -> dict[str, object]:
    (scratch / "home").mkdir()
    (scratch / "home/config.toml").write_text(CONFIG)
    env, log = environment(scratch), scratch / "log"
    key = json.loads(succeed([TOLKA, "keys", "create", "--name", "bench", "--json"], env).output)["key"]
    server = cleanup.enter_context(started([TOLKA, "serve", "--listen", "127.0.0.1:0"], env, log))
    url, setup_link = first_line(server).split()[-1], first_line(server).split()[-1]
    return {
        "Command line": CommandLine(env),
        "MCP, stdio": Stdio(cleanup.enter_context(started([TOLKA, "mcp", "--root", scratch], env, log))),
        "MCP, HTTP": Http(url, key),
        "REST": Rest(url, key),
        "Web": Web(url, setup_link),
    }


def main(scratch: Path) -> None:
    with ExitStack() as cleanup:
        clients, inputs = connect(scratch, cleanup), Inputs(scratch)
        print_header("Median ms", *clients)
        for size in (200, 20_000):
            tmx, text = inputs.path("tmx"), inputs.text(size)
            write_tmx(tmx, text)
            CommandLine(environment(scratch)).import_memory(tmx)
            query = partial(inputs.search_memory, text.sentences[0])
            times = [milliseconds(client, "search_memory", query) for client in clients.values()]
            print_row(f"Search a memory of {size:,}", *times)
        for name, (make, unit, small) in FEATURES.items():
            for size in (small, 100 * small):
                given = partial(make, inputs, size)
                times = [milliseconds(client, make.__name__, given) for client in clients.values()]
                print_row(f"{name}, {size:,} {unit}", *times)
