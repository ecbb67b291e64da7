"""A project of 100,000 strings over REST: adding its file, a job over it, searching it and downloading it."""

from __future__ import annotations

import json
import random
import statistics
import time
import urllib.request
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from measure import TOLKA, print_header, print_row, succeed
from server import first_line, started

STRINGS = 100_000
TAGGED_EVERY = 100
REPEATS = 9
WORDS = ("open", "close", "save", "account", "order", "basket", "invoice", "folder", "picture", "your", "the", "new")
SEARCHES = {
    "a common word and a tag": "search=invoice&tags=release",
    "a missing word and a tag": "search=zebra&tags=release",
    "a missing word alone": "search=zebra",
    "a state that no string is in": "state=flagged",
}


class Server:
    def __init__(self, url: str, key: str) -> None:
        self.url, self.key = url, key

    def fetch(self, path: str, body: Mapping[str, object] | None = None) -> bytes:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/v1{path}", data, {"Authorization": f"Bearer {self.key}"})
        with urllib.request.urlopen(request) as answer:
            return bytes(answer.read())

    def call(self, path: str, body: Mapping[str, object] | None = None) -> Any:
        return json.loads(self.fetch(path, body))["data"]

    def timed(self, name: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        start = time.perf_counter()
        answer = self.fetch(path, body)
        report(name, time.perf_counter() - start)
        return json.loads(answer)


def report(name: str, seconds: float) -> None:
    print_row(name, f"{1000 * seconds:.0f}")


def messages() -> dict[str, str]:
    words = random.Random(1)
    return {f"key{number}": f"{' '.join(words.choices(WORDS, k=5))} {number}" for number in range(STRINGS)}


def string_ids(server: Server, project: str) -> list[str]:
    ids: list[str] = []
    cursor = ""
    while True:
        page = json.loads(server.fetch(f"{project}/strings?limit=100{cursor}"))
        ids += [string["id"] for string in page["data"]]
        if not page["has_more"]:
            return ids
        cursor = f"&cursor={page['next_cursor']}"


def run_job(server: Server, project: str) -> None:
    job = server.timed("Plan a job over it", f"{project}/jobs", {"name": "All", "engine": "pseudo"})["data"]
    start = time.perf_counter()
    server.call(f"/jobs/{job['id']}/authorize", {"expected_plan_revision": job["plan_revision"]})
    while server.call(f"/batches/{job['batch_id']}?wait_seconds=50")["status"] == "translating":
        pass
    assert server.call(f"/jobs/{job['id']}")["progress"]["translated"] == STRINGS
    report("Run it with `pseudo`, until the strings have the results", time.perf_counter() - start)


def search(server: Server, project: str) -> None:
    for name, query in SEARCHES.items():
        times = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            server.fetch(f"{project}/strings?{query}")
            times.append(time.perf_counter() - start)
        report(f"`list_strings` with {name} (median)", statistics.median(times))


def main(scratch: Path) -> None:
    env = {"TOLKA_HOME": str(scratch / "home"), "TOLKA_RATE_LIMIT": "0"}
    key = json.loads(succeed([TOLKA, "keys", "create", "--name", "bench", "--json"], env).output)["key"]
    with started([TOLKA, "serve", "--listen", "127.0.0.1:0"], env, scratch / "log") as process:
        server, texts = Server(first_line(process).split()[-1], key), messages()
        created = server.call("/projects", {"name": "Bench", "source_language": "en", "target_languages": ["de"]})
        project = f"/projects/{created['id']}"
        print_header(f"At {STRINGS:,} strings", "ms")
        server.timed("Add the file", f"{project}/files", {"filename": "en.json", "content": json.dumps(texts)})
        server.call(
            f"{project}/strings/tags", {"string_ids": string_ids(server, project)[::TAGGED_EVERY], "add": ["release"]}
        )
        run_job(server, project)
        search(server, project)
        translated = server.timed("Download the file", f"{project}/files/en.json?language=de&format=file")
        assert all(text.startswith("«") for text in translated.values())
        changed = {"filename": "en.json", "content": json.dumps({**texts, "key7": "Reworded"})}
        assert server.timed("Add a version with one change", f"{project}/files", changed)["data"]["changed"] == 1
