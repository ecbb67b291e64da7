"""The MCP server against one on the official TypeScript SDK: the CPU of a call over HTTP, and the start over stdio."""

from __future__ import annotations

import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from measure import SHARED, TOLKA, Command, print_header, print_row, succeed

PEER_PACKAGES = ["@modelcontextprotocol/server@2.6.0", "@modelcontextprotocol/node@2.1.2", "zod@4"]
VERSION = "2026-07-28"
CONNECTIONS = 16
CALLS_PER_CONNECTION = 500
ROUNDS = 3
STARTS = 15
# More segments than a plan previews, so that the batch is of the usual size.
DOCUMENT = "\n\n".join(f"This is paragraph {number} of a guide that is to be translated." for number in range(30))


def message(method: str, **params: object) -> bytes:
    meta = {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": meta}}).encode()


@contextmanager
def started(command: Command, env: Mapping[str, str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    with log.open("a") as errors:
        process = subprocess.Popen(command, env={**os.environ, **env}, stdin=pipe, stdout=pipe, stderr=errors)
    with process:
        try:
            yield process
        finally:
            process.kill()


def first_line(process: subprocess.Popen[bytes]) -> str:
    assert process.stdout
    return process.stdout.readline().decode()


def cpu_seconds(pid: int) -> float:
    """User and system time, of all threads."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def read_body(reader: asyncio.StreamReader) -> bytes:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if b"content-length:" in head:
        return await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
    body = b""
    while size := int(await reader.readline(), 16):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readline()
    return body


async def load(url: str, key: str, tool: str, arguments: Mapping[str, str]) -> None:
    address, body = urlsplit(url), message("tools/call", name=tool, arguments=arguments)
    head = (
        f"POST /mcp HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {key}\r\n"
        "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"
        f"MCP-Protocol-Version: {VERSION}\r\nMcp-Method: tools/call\r\nMcp-Name: {tool}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    )

    async def connection() -> None:
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        for _ in range(CALLS_PER_CONNECTION):
            writer.write(head.encode() + body)
            answer = await read_body(reader)
            if b'"structuredContent"' not in answer or b'"isError":true' in answer:
                sys.exit(f"{tool} failed: {answer.decode()}")
        writer.close()

    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))


def call_microseconds(pid: int, url: str, key: str, tool: str, arguments: Mapping[str, str]) -> float:
    """The best round, so that the peer's compiler has warmed up."""
    rounds = []
    for _ in range(ROUNDS):
        before = cpu_seconds(pid)
        asyncio.run(load(url, key, tool, arguments))
        rounds.append(cpu_seconds(pid) - before)
    return 1e6 * min(rounds) / (CONNECTIONS * CALLS_PER_CONNECTION)


def start_milliseconds(command: Command, env: Mapping[str, str], log: Path) -> float:
    """The median time from starting the process to its list of tools."""
    times = []
    for _ in range(STARTS):
        start = time.perf_counter()
        with started(command, env, log) as process:
            assert process.stdin
            process.stdin.write(message("tools/list") + b"\n")
            process.stdin.flush()
            answer = first_line(process)
            times.append(time.perf_counter() - start)
        assert json.loads(answer)["result"]["tools"]
    return 1000 * statistics.median(times)


def create_batch(url: str, key: str) -> Any:
    body = json.dumps({"content": DOCUMENT, "target_languages": ["de"], "engine": "pseudo"}).encode()
    with urllib.request.urlopen(
        urllib.request.Request(f"{url}/v1/batches", body, {"Authorization": f"Bearer {key}"})
    ) as answer:
        return json.load(answer)["data"]["id"]


def main(scratch: Path) -> None:
    succeed(["npm", "install", "--prefix", scratch, "--no-audit", "--no-fund", *PEER_PACKAGES])
    peer: Command = ["node", shutil.copy(SHARED / "peers/mcp_server.mjs", scratch)]
    log, env = scratch / "log", {"TOLKA_HOME": str(scratch / "home"), "TOLKA_RATE_LIMIT": "1000000"}
    key = json.loads(succeed([TOLKA, "keys", "create", "--name", "bench", "--json"], env).output)["key"]

    with started([TOLKA, "serve", "--listen", "127.0.0.1:0"], env, log) as server:
        url = first_line(server).split()[-1]
        our_call = call_microseconds(server.pid, url, key, "get_batch", {"batch_id": create_batch(url, key)})
    with started([*peer, "0"], {"TOKEN": key}, log) as server:
        url = first_line(server).strip()
        their_call = call_microseconds(server.pid, url, key, "translate", {"text": "", "target": "de"})
    our_start = start_milliseconds([TOLKA, "mcp", "--root", scratch], env, log)
    their_start = start_milliseconds(peer, {}, log)

    print_header("Measure", "Tolka", "`mcp_server.mjs`", "Ratio")
    for name, ours, theirs in [
        (f"CPU µs a call, {CONNECTIONS} connections", our_call, their_call),
        ("ms to the first `tools/list`", our_start, their_start),
    ]:
        print_row(name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}")
