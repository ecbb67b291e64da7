"""The review page of a batch of 100,000 strings, as a signed-in browser asks for it."""

from __future__ import annotations

import json
import re
import statistics
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from measure import TOLKA, print_header, print_row, succeed
from server import first_line, started

STRINGS = 100_000
ROUNDS = 9


class Browser:
    def __init__(self) -> None:
        self.opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())

    def get(self, url: str, expected: str) -> str:
        return self.send(urllib.request.Request(url), expected)

    def post(self, url: str, form: dict[str, str], expected: str) -> str:
        return self.send(urllib.request.Request(url, urlencode(form).encode(), {"Tolka-Part": "row"}), expected)

    def send(self, request: urllib.request.Request, expected: str) -> str:
        with self.opener.open(request) as answer:
            page: str = answer.read().decode()
        assert expected in page, f"{request.full_url} lacks {expected}"
        return page


def field(page: str, name: str) -> str:
    return str(re.findall(f'name="{name}" value="([^"]*)"', page)[0])


def rest(url: str, key: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urllib.request.urlopen(urllib.request.Request(url, data, {"Authorization": f"Bearer {key}"})) as answer:
        return json.load(answer)["data"]


def translate(url: str, key: str) -> str:
    """Makes the batch, and gives its id."""
    strings = {f"k{number}": f"Hello {{name}}, your order {number} is on its way" for number in range(STRINGS)}
    file = {"content": json.dumps(strings), "filename": "en.json", "target_languages": ["de"], "engine": "pseudo"}
    batch: str = rest(f"{url}/v1/batches", key, file)["id"]
    rest(f"{url}/v1/batches/{batch}/approve", key, {"expected_plan_revision": 1})
    while rest(f"{url}/v1/batches/{batch}?wait_seconds=50", key)["status"] == "translating":
        pass
    return batch


def report(name: str, request: Callable[[], object]) -> None:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        request()
        times.append(time.perf_counter() - start)
    print_row(name, f"{1000 * statistics.median(times):.0f}")


def main(scratch: Path) -> None:
    env, browser = {"TOLKA_HOME": str(scratch / "home"), "TOLKA_RATE_LIMIT": "0"}, Browser()
    key = json.loads(succeed([TOLKA, "keys", "create", "--name", "bench", "--json"], env).output)["key"]
    with started([TOLKA, "serve", "--listen", "127.0.0.1:0"], env, scratch / "log") as server:
        url, setup = first_line(server).split()[-1], first_line(server).split()[-1]
        browser.post(setup, {"email": "bench@example.com", "password": "a long password"}, "Translate a file")
        review, last = f"{url}/batches/{translate(url, key)}/review", STRINGS - 1
        row = browser.get(f"{review}?search=order+{last}", "Correct")

        def correct() -> None:
            nonlocal row
            form = {name: field(row, name) for name in ("csrf_token", "id", "language", "version")}
            text = f"Hallo <x1/>, Bestellung {last} ist unterwegs{'!' * int(form['version'])}"
            row = browser.post(review, {**form, "intent": "correct", "text": text}, "bench@example.com")

        print_header(f"The review page, {STRINGS:,} strings", "Median ms")
        report("The first 50", lambda: browser.get(review, "Next page"))
        report(
            "The flagged ones, of which there are none", lambda: browser.get(f"{review}?state=flagged", "No segment")
        )
        report("A search that finds only the last", lambda: browser.get(f"{review}?search=order+{last}", f"k{last}"))
        report("Saving a correction to the last", correct)
