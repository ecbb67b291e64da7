"""What a language model is sent and how well its parallelism is used, against a mock; and the local engine's terms."""

from __future__ import annotations

import json
import math
import re
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import CORPUS, TOLKA, print_header, print_row, succeed

LATENCY = 1.0
GLOSSARY_TERMS = 50
FORMATS = ("md", "json", "properties", "strings", "yaml", "resx", "arb", "ftl")
# In characters. In a smaller file, the system message outweighs all else.
SMALLEST_RANKED = 5000
ITEM = re.compile(r"<t(\d+)[^>]*>(.*?)</t>", re.DOTALL)
MARKUP = re.compile(r"(<[^>]*>|&\w+;)")


class Provider(ThreadingHTTPServer):
    """Answers each item in capitals, after a fixed time."""

    request_queue_size = 64

    def __init__(self, latency: float) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.latency = latency
        self.prompts: list[str] = []


class Handler(BaseHTTPRequestHandler):
    server: Provider

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        self.server.prompts.append("".join(message["content"] for message in messages))
        answer = "".join(f"<t{number}>{shout(text)}</t>" for number, text in ITEM.findall(messages[-1]["content"]))
        body = json.dumps({"choices": [{"message": {"content": answer}, "finish_reason": "stop"}]}).encode()
        time.sleep(self.server.latency)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def shout(text: str) -> str:
    return "".join(part if index % 2 else part.upper() for index, part in enumerate(MARKUP.split(text)))


@contextmanager
def home_with(config: str, scratch: Path) -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory(dir=scratch) as home:
        (Path(home) / "config.toml").write_text(config)
        yield {"TOLKA_HOME": home}


def translate(source: Path, scratch: Path, latency: float = 0, parallelism: int = 4) -> tuple[float, list[str]]:
    """The seconds of the whole command, and the prompts."""
    with Provider(latency) as provider:
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        config = f'[engines.mock]\nkind = "openai"\nmodel = "mock"\nparallelism = {parallelism}\n'
        with home_with(f'{config}base_url = "http://127.0.0.1:{provider.server_port}"', scratch) as environment:
            options = ["--from", "en", "--to", "de", "--engine", "mock", "--yes", "--force"]
            run = succeed([TOLKA, "translate", source, "-o", scratch / f"out{source.suffix}", *options], environment)
        provider.shutdown()
        return run.seconds, provider.prompts


def distinct_characters(source: Path) -> int:
    """A repeated text is sent once, so it counts once."""
    extracted = subprocess.run([TOLKA, "extract", source, "--to", "de"], capture_output=True, check=True).stdout
    return sum(map(len, {segment["text"] for segment in json.loads(extracted)["segments"]}))


def prompt_sizes(document: Path, scratch: Path) -> None:
    """Each row sums its files, which are all those of the corpus in that format."""
    print_header("Source", "Files", "Characters", "Requests", "Ratio", "Worst file")
    for name, files in [("News", [document]), *((kind, sorted((CORPUS / kind).iterdir())) for kind in FORMATS)]:
        sizes = [(distinct_characters(file), translate(file, scratch)[1]) for file in files]
        characters, sent = sum(size for size, _ in sizes), [sum(map(len, prompts)) for _, prompts in sizes]
        worst = max(length / size for length, (size, _) in zip(sent, sizes, strict=True) if size >= SMALLEST_RANKED)
        requests = sum(len(prompts) for _, prompts in sizes)
        print_row(name, len(files), f"{characters:,}", requests, f"{sum(sent) / characters:.2f}", f"{worst:.2f}")


def parallelism(lines: list[str], scratch: Path) -> None:
    """The ideal has every slot busy throughout, though the request for recurring terms must go first and alone."""
    source = scratch / "long.txt"
    print_header("Parallelism", "Requests", "Ideal seconds", "Seconds", "Over the ideal")
    for limit, copies in ((4, 2), (4, 8), (8, 16)):
        source.write_text("\n\n".join(f"{line} ({copy})" for copy in range(copies) for line in lines))
        seconds, prompts = translate(source, scratch, LATENCY, limit)
        ideal = math.ceil(len(prompts) / limit) * LATENCY
        print_row(limit, len(prompts), f"{ideal:.0f}", f"{seconds:.2f}", f"{seconds / ideal - 1:.1%}")


def glossary(lines: list[str], scratch: Path) -> None:
    """The targets are made up, so the model cannot hit on one by itself."""
    words = Counter(word for line in lines for word in re.findall(r"\b[a-z]{7,}\b", line))
    sources = [word for word, _ in words.most_common(GLOSSARY_TERMS)]
    terms = {word: f"Fach{word[::-1]}wort" for word in sources}
    source, output, table = scratch / "lines.json", scratch / "lines.de.json", scratch / "terms.csv"
    source.write_text(json.dumps(lines))
    table.write_text("en,de\n" + "".join(f"{word},{target}\n" for word, target in terms.items()))
    print_header("Tier", "Uses of a term", "Honoured")
    for quality in ("lite", "standard"):
        with home_with("", scratch) as environment:
            succeed([TOLKA, "glossaries", "import", "en-de", table], environment)
            options = ["--from", "en", "--to", "de", "--quality", quality, "--force"]
            succeed([TOLKA, "translate", source, "-o", output, *options], environment)
        uses = honoured = 0
        for line, translation in zip(lines, json.loads(output.read_text()), strict=True):
            for word, target in terms.items():
                count = len(re.findall(rf"\b{word}\b", line, re.IGNORECASE))
                uses += count
                honoured += min(count, translation.lower().count(target.lower()))
        print_row(quality, uses, f"{honoured / uses:.1%}")


def main(scratch: Path) -> None:
    lines = (CORPUS / "mt/ntrex.en").read_text().splitlines()
    document = scratch / "ntrex.txt"
    document.write_text("\n\n".join(lines))
    prompt_sizes(document, scratch)
    parallelism(lines, scratch)
    glossary(lines, scratch)
