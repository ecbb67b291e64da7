"""Real parts on loopback, for tests and benchmarks of several nodes: PostgreSQL, S3, nginx and a mock engine."""

from __future__ import annotations

import json
import os
import random
import shutil
import socket
import string
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Process = subprocess.Popen[bytes]
# The `deepl` engine's chunk holds 2,000 words.
PARAGRAPH_WORDS = 500
PARAGRAPHS_IN_A_CHUNK = 4


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def wait_for(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.05)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def document(seed: int, chunks: int) -> str:
    """A text that shares no paragraph with that of another seed."""
    chance = random.Random(seed)
    words = ["".join(chance.choices(string.ascii_lowercase, k=3)) for _ in range(2000)]
    paragraphs = range(chunks * PARAGRAPHS_IN_A_CHUNK)
    return "\n\n".join(" ".join(chance.choices(words, k=PARAGRAPH_WORDS)) for _ in paragraphs)


class Engine(ThreadingHTTPServer):
    """Speaks DeepL's protocol, answers in capitals after `latency` seconds, and counts each chunk that it is sent."""

    request_queue_size = 128

    def __init__(self, latency: float) -> None:
        super().__init__(("127.0.0.1", 0), EngineRequest)
        self.latency = latency
        self.chunks: Counter[str] = Counter()
        self.on_request: Callable[[list[str]], None] = lambda _: None
        self.lock = threading.Lock()

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients are killed on purpose."""


class EngineRequest(BaseHTTPRequestHandler):
    server: Engine

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
        with self.server.lock:
            self.server.chunks[texts[0][:100]] += 1
        self.server.on_request(texts)
        time.sleep(self.server.latency)
        body = json.dumps({"translations": [{"text": text.upper()} for text in texts]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Silent."""


class Postgres:
    def __init__(self, cleanup: ExitStack, options: str = "") -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: int(path.parent.name))
        self.folder, self.port, self.options = Path(tempfile.mkdtemp()), free_port(), options
        cleanup.callback(shutil.rmtree, self.folder)
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.run("initdb", "-U", "postgres", "-A", "trust", "--locale=C.UTF-8", "--no-sync")
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.start()
        cleanup.callback(self.crash)

    def run(self, program: str, *arguments: str) -> None:
        command = [str(self.programs / program), "-D", str(self.folder), *arguments]
        subprocess.run(command, user=self.user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -F {self.options}"
        self.run("pg_ctl", "-w", "-l", str(self.folder / "log"), "-o", options, "start")

    def crash(self) -> None:
        self.run("pg_ctl", "-w", "-m", "immediate", "stop")


class Cluster(ExitStack):
    """One service. With PostgreSQL, no two of its processes share a home."""

    def __init__(
        self, binary: Path, folder: Path, *, postgres: bool, s3: bool, latency: float = 0, config: str = ""
    ) -> None:
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self.binary, self.folder, self.port, self.key = binary, folder, free_port(), ""
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.enter_context((folder / "log").open("ab"))
        self.engine = self.enter_context(Engine(latency))
        threading.Thread(target=self.engine.serve_forever, daemon=True).start()
        self.callback(self.engine.shutdown)
        self.parallelism = 2
        self.config = config
        self.environment = {"TOLKA_PUBLIC_URL": self.url, "TOLKA_RATE_LIMIT": "0", "HF_HUB_OFFLINE": "1"}
        self.postgres = Postgres(self) if postgres else None
        if self.postgres:
            self.environment["TOLKA_DATABASE_URL"] = self.postgres.url
        if s3:
            (folder / "s3/files").mkdir(parents=True)
            self.s3_port = free_port()
            self.start_s3()
            self.environment |= {
                "TOLKA_STORAGE_URL": "s3://files/some/prefix",
                "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.s3_port}",
                "AWS_ACCESS_KEY_ID": "test",
                "AWS_SECRET_ACCESS_KEY": "secret",
            }

    def spawn(self, *command: str | Path, environment: dict[str, str] | None = None) -> Process:
        process = self.enter_context(subprocess.Popen(command, env=environment, stdout=self.log, stderr=self.log))
        self.callback(process.kill)
        return process

    def start_s3(self) -> None:
        address = f"127.0.0.1:{self.s3_port}"
        self.s3 = self.spawn("rclone", "serve", "s3", "--auth-key=test,secret", f"--addr={address}", self.folder / "s3")
        wait_for(lambda: is_listening(self.s3_port))

    def process_environment(self) -> dict[str, str]:
        home = Path(tempfile.mkdtemp(dir=self.folder)) if self.postgres else self.folder / "home"
        if not (home / "config.toml").exists():
            home.mkdir(exist_ok=True)
            (home / "config.toml").write_text(
                f"{self.config}\n[tiers]\nstandard = 'mock'\nlite = 'mock'\n[engines.mock]\nkind = 'deepl'\n"
                f"base_url = 'http://127.0.0.1:{self.engine.server_port}'\n"
                f"parallelism = {self.parallelism}\ndaily_words = 0\n"
            )
        return {**self.environment, "TOLKA_HOME": str(home)}

    def start(self, *arguments: str) -> Process:
        return self.spawn(self.binary, *arguments, environment=self.process_environment())

    def command(self, *arguments: str | Path) -> Any:
        command = [self.binary, *arguments, "--json"]
        done = subprocess.run(command, env=self.process_environment(), capture_output=True, check=False)
        return json.loads(done.stdout)

    def serve(self, nodes: int, *arguments: str) -> list[Process]:
        """Starts the nodes together, behind nginx if there are several, and makes a key."""
        self.ports = [free_port() for _ in range(nodes)] if nodes > 1 else [self.port]
        started = [self.start("serve", "--listen", f"127.0.0.1:{port}", *arguments) for port in self.ports]
        if nodes > 1:
            self.start_balancer()
        wait_for(lambda: all(map(is_listening, [*self.ports, self.port])))
        self.key = self.key or self.command("keys", "create", "--name", "test")["key"]
        return started

    def start_balancer(self) -> None:
        servers = " ".join(f"server 127.0.0.1:{port} max_fails=0;" for port in self.ports)
        folders = " ".join(f"{name}_temp_path .;" for name in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
        (self.folder / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                {folders} log_format node '$upstream_addr $status'; access_log access.log node;
                upstream tolka {{ {servers} }}
                server {{
                    listen 127.0.0.1:{self.port}; client_max_body_size 0;
                    location / {{
                        proxy_pass http://tolka; proxy_set_header Host $http_host; proxy_http_version 1.1;
                        proxy_buffering off; proxy_request_buffering off;
                    }}
                }}
            }}"""
        )
        self.spawn("/usr/sbin/nginx", "-p", self.folder, "-e", "stderr", "-c", "nginx.conf")

    def request(self, path: str, body: object = None, method: str | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/v1{path}", data, headers, method=method)
        with urllib.request.urlopen(request, timeout=120) as response:
            return bytes(response.read())

    def call(self, path: str, body: object = None, method: str | None = None) -> Any:
        return json.loads(self.request(path, body, method))["data"]

    def approve(self, content: str, key: str | None = None) -> str:
        """Creates and approves a batch, and gives its path. With a key, it is safe to repeat."""
        file = {"content": content, "source_language": "en", "target_languages": ["de"], "idempotency_key": key}
        path = f"/batches/{self.call('/batches', file)['id']}"
        self.call(f"{path}/approve", {"expected_plan_revision": 1})
        return path

    def finished(self, path: str) -> Any:
        return self.call(f"{path}?wait_seconds=50")
