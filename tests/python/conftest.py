"""A real `tolka serve` on a free loopback port, whose tiers use the pseudo engine. TOLKA names the binary."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest

NODE_TESTS = Path(__file__).parent.parent / "node"


class Site:
    def __init__(self, home: Path, processes: ExitStack) -> None:
        self.binary = str(Path(os.environ["TOLKA"]).resolve())
        self.processes = processes
        self.log = home / "log"
        self.environment = {"TOLKA_HOME": str(home), "TOLKA_RATE_LIMIT": "0", "HF_HUB_OFFLINE": "1"}
        (home / "config.toml").write_text('[tiers]\nstandard = "pseudo"\nlite = "pseudo"\n')
        self.key = self.new_key()

    def new_key(self, *arguments: str) -> str:
        return json.load(self.start("keys", "create", "--name", "test", "--json", *arguments).stdout)["key"]

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        with self.log.open("a") as log:
            command = [self.binary, *arguments]
            process = subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, stderr=log, text=True)
        self.processes.enter_context(process)
        self.processes.callback(process.kill)
        return process

    def serve(self, *arguments: str) -> subprocess.Popen[str]:
        process = self.start("serve", "--listen", "127.0.0.1:0", *arguments)
        self.url = process.stdout.readline().removeprefix("Listening on ").strip()
        assert self.url, self.log.read_text()
        self.remote = {"TOLKA_URL": self.url, "TOLKA_API_KEY": self.key}
        return process

    def node(self, script: str, *arguments: str | Path) -> str:
        command = ["node", script, *arguments]
        environment = {"PATH": os.environ["PATH"], **self.remote}
        done = subprocess.run(
            command, check=False, cwd=NODE_TESTS, env=environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def unstarted_site(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    with ExitStack() as processes:
        yield Site(tmp_path_factory.mktemp("home"), processes)


@pytest.fixture
def site(unstarted_site: Site) -> Site:
    unstarted_site.serve()
    return unstarted_site
