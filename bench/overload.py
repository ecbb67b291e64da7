"""500 clients that send large files at once, and how quickly a small call is answered meanwhile."""

from __future__ import annotations

import asyncio
import json
import re
import statistics
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from cluster import Cluster, Process, document
from measure import CORPUS, TOLKA, print_header, print_row

CLIENTS = 500


@dataclass
class Outcome:
    statuses: Counter[int]
    # Of the small calls, in milliseconds.
    latencies: list[float]
    megabytes: float


async def send(cluster: Cluster, line: str, body: bytes = b"") -> int:
    reader, writer = await asyncio.open_connection("127.0.0.1", cluster.port)
    head = f"{line} HTTP/1.1\r\nHost: 127.0.0.1:{cluster.port}\r\nAuthorization: Bearer {cluster.key}\r\n"
    writer.write(f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode())
    for start in range(0, len(body), 1 << 16):
        writer.write(body[start : start + (1 << 16)])
        await writer.drain()
    status = int((await reader.readline()).split()[1])
    writer.close()
    return status


def under_load(cluster: Cluster, server: Process, clients: int, line: str, request: object) -> Outcome:
    small = f"GET /v1/batches/{cluster.call('/batches', {'content': 'Hello'})['id']}"
    body, latencies = b"" if request is None else json.dumps(request).encode(), []

    def probe(is_done: asyncio.Future[list[int]]) -> None:
        while not is_done.done():
            start = time.perf_counter()
            if asyncio.run(send(cluster, small)) != 200:
                raise RuntimeError("a small call was refused")
            latencies.append(1000 * (time.perf_counter() - start))
            time.sleep(0.02)

    async def run() -> list[int]:
        load = asyncio.gather(*(send(cluster, line, body) for _ in range(clients)))
        await asyncio.to_thread(probe, load)
        return await load

    statuses = Counter(asyncio.run(run()))
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
    return Outcome(statuses, latencies, int(peak) / 1024)


def large_file(chunks: int) -> dict[str, object]:
    return {"content": document(1, chunks), "source_language": "en", "target_languages": ["de"]}


def main(scratch: Path) -> None:
    print_header("Load", "Answers", "Small call: median, ms", "Slowest, ms", "Server's peak, MB")
    strings = json.dumps({f"key{number}": f"This is string number {number}" for number in range(150_000)})
    prose = "\n\n".join(min((CORPUS / "mt").glob("*.en")).read_text().splitlines()[:200])
    for name, clients, request in [
        (f"{CLIENTS} clients with 2 MB each", CLIENTS, large_file(250)),
        (f"{CLIENTS} clients with 200 KB each", CLIENTS, large_file(25)),
        ("One file of 150,000 strings", 1, {"content": strings, "filename": "en.json", "target_languages": ["de"]}),
        ("The local engine", 1, None),
    ]:
        with Cluster(TOLKA, scratch / name, postgres=False, s3=False) as cluster:
            cluster.environment["HOME"] = str(Path.home())
            [server], line = cluster.serve(1), "POST /v1/batches"
            if request is None:
                batch = cluster.call("/batches", {"content": prose, "target_languages": ["de"], "engine": "local"})
                cluster.call(f"/batches/{batch['id']}/approve", {"expected_plan_revision": 1})
                line = f"GET /v1/batches/{batch['id']}?wait_seconds=50"
            outcome = under_load(cluster, server, clients, line, request)
        answers = ", ".join(f"{count} × {status}" for status, count in sorted(outcome.statuses.items()))
        median, slowest = statistics.median(outcome.latencies), max(outcome.latencies)
        print_row(name, answers, f"{median:.1f}", f"{slowest:.0f}", f"{outcome.megabytes:.0f}")
