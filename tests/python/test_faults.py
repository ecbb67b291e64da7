"""Nothing is lost or charged twice when things break. FAULT_BATCHES=200 gives the long form of the fault run."""

import asyncio
import http.client
import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest
from cluster import Cluster, Process, document, wait_for
from mcp import Client, StdioServerParameters
from overload import large_file, under_load
from test_mcp import approve_and_wait, call

TOLKA = Path(os.environ["TOLKA"]).resolve()
BATCHES = int(os.environ.get("FAULT_BATCHES", "30"))
SEED = int(os.environ.get("FAULT_SEED", "1"))
LEASE_SECONDS = 3
GRANT = 10_000_000


def persist(request: Callable[[], Any]) -> Any:
    """As a client does that meets an outage."""
    for _ in range(300):
        try:
            return request()
        except (OSError, http.client.HTTPException) as error:
            if 400 <= getattr(error, "code", 500) < 500:
                raise
            time.sleep(0.2)
    return request()


def translate(cluster: Cluster, number: int) -> tuple[bytes, int]:
    batch = persist(lambda: cluster.approve(document(number, 1 + number % 3), key=str(number)))
    wait_for(lambda: persist(lambda: cluster.finished(batch))["status"] != "translating", 240)
    view = persist(lambda: cluster.call(batch))
    assert view["status"] == "completed", view["error"]
    return persist(lambda: cluster.request(f"{batch}/result?format=file")), view["credits_charged"]


class Saboteur:
    """Each fault gives the number of chunks that it can have caught in flight."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster, self.chance = cluster, random.Random(SEED)
        self.nodes = cluster.serve(2, "--no-worker")
        self.workers = [cluster.start("worker") for _ in range(2)]

    def kill(self, processes: list[Process]) -> int:
        index = self.chance.randrange(len(processes))
        processes[index].kill()
        processes[index].wait()
        processes[index] = self.cluster.start(*processes[index].args[1:])
        return self.cluster.parallelism

    def kill_node(self) -> int:
        self.kill(self.nodes)
        return 0

    def kill_worker(self) -> int:
        return self.kill(self.workers)

    def pause_worker(self) -> int:
        worker = self.chance.choice(self.workers)
        worker.send_signal(signal.SIGSTOP)
        time.sleep(LEASE_SECONDS + 1)
        worker.send_signal(signal.SIGCONT)
        # It may have held a lock that kept the other from extending its leases.
        return self.cluster.parallelism * len(self.workers)

    def take_database(self) -> int:
        if self.cluster.postgres:
            self.cluster.postgres.crash()
            time.sleep(LEASE_SECONDS + 1)
            self.cluster.postgres.start()
        else:
            with closing(sqlite3.connect(self.cluster.folder / "home/tolka.db", timeout=60)) as database:
                database.execute("BEGIN EXCLUSIVE")
                time.sleep(LEASE_SECONDS + 1)
        return self.cluster.parallelism * len(self.workers)

    def take_blob_store(self) -> int:
        self.cluster.s3.kill()
        time.sleep(LEASE_SECONDS + 1)
        self.cluster.start_s3()
        return 0


def fault_run(folder: Path, postgres: bool, is_quiet: bool) -> list[tuple[bytes, int]]:
    config, latency = f"lease_seconds = {LEASE_SECONDS}", 0 if is_quiet else 0.5
    with Cluster(TOLKA, folder, postgres=postgres, s3=True, latency=latency, config=config) as cluster:
        saboteur, in_flight, faults = Saboteur(cluster), 0, Counter()
        cluster.command("credits", "grant", str(GRANT))
        kinds = ["kill_node", "kill_worker", "pause_worker", "take_database", "take_blob_store"]
        with ThreadPoolExecutor(8) as clients:
            runs = [clients.submit(translate, cluster, number) for number in range(BATCHES)]
            while not is_quiet and not all(run.done() for run in runs):
                time.sleep(saboteur.chance.uniform(0.3, 1.5))
                # Every kind comes once, and after that mostly kills.
                unused = [kind for kind in kinds if not faults[kind]]
                [kind] = saboteur.chance.choices(unused) if unused else saboteur.chance.choices(kinds, [6, 6, 1, 1, 1])
                faults[kind] += 1
                in_flight += getattr(saboteur, kind)()
            results = [run.result() for run in runs]
        charged = sum(credits for _, credits in results)
        credits, usage = persist(lambda: cluster.call("/credits")), persist(lambda: cluster.call("/usage"))["totals"]
        assert (credits["balance"], credits["reserved"]) == (GRANT - charged, 0)
        assert (usage["credits_used"], usage["batches_completed"]) == (charged, BATCHES)
        repeats = cluster.engine.chunks.total() - len(cluster.engine.chunks)
        print(f"{len(cluster.engine.chunks)} chunks, {repeats} sent again, of at most {in_flight}; {dict(faults)}")
        assert repeats <= in_flight and (is_quiet or len(faults) == len(kinds))
        return results


@pytest.fixture(scope="module")
def quiet_results(tmp_path_factory: pytest.TempPathFactory) -> list[tuple[bytes, int]]:
    return fault_run(tmp_path_factory.mktemp("quiet"), postgres=False, is_quiet=True)


@pytest.mark.parametrize("postgres", [False, True])
def test_a_fault_run_ends_as_a_quiet_one_does(tmp_path: Path, postgres: bool, quiet_results: object) -> None:
    assert fault_run(tmp_path, postgres, is_quiet=False) == quiet_results


def test_a_chunk_that_keeps_killing_its_worker_fails_alone(tmp_path: Path) -> None:
    with Cluster(TOLKA, tmp_path, postgres=False, s3=False, latency=0.3, config="lease_seconds = 1") as cluster:
        cluster.parallelism = 4
        cluster.serve(1, "--no-worker")
        source = document(1, 3)
        batch, workers = cluster.approve(source), [cluster.start("worker")]

        def crash(texts: list[str]) -> None:
            if source.startswith(texts[0]):
                time.sleep(0.1)
                workers[-1].kill()
                workers.append(cluster.start("worker"))

        cluster.engine.on_request = crash
        view = cluster.finished(batch)
        assert (view["status"], view["credits_charged"]) == ("completed", 4000)
        assert (view["report"]["failed"], view["report"]["translated"]) == (4, 8)


def test_eight_processes_share_one_sqlite_home(tmp_path: Path) -> None:
    environment = {"TOLKA_HOME": str(tmp_path / "home")}

    async def over_mcp(name: str) -> None:
        server = StdioServerParameters(command=str(TOLKA), args=["mcp", "--root", str(tmp_path)], env=environment)
        async with Client(server) as client:
            for turn in range(5):
                file = {"content": document(turn, 1), "filename": f"{name}{turn}.txt", "engine": "pseudo"}
                batch = await call(client, "create_translation", target_languages=["de"], **file)
                await approve_and_wait(client, batch)
                await call(client, "get_batch_result_link", batch_id=batch["id"])

    async def by_command(name: str) -> None:
        for turn in range(5):
            (tmp_path / f"{name}{turn}.txt").write_text(document(turn, 1))
            arguments = ["translate", tmp_path / f"{name}{turn}.txt", "--to", "de", "--engine", "pseudo"]
            process = await asyncio.create_subprocess_exec(TOLKA, *arguments, env=environment, stderr=subprocess.PIPE)
            assert await process.wait() == 0, await process.stderr.read()

    async def together() -> None:
        await asyncio.gather(
            *(way(f"{way.__name__}{number}-") for way in [over_mcp, by_command] for number in range(4))
        )

    asyncio.run(together())
    assert len({path.read_text() for path in tmp_path.glob("*.de.txt")}) == 5
    assert len(list(tmp_path.glob("*.de.txt"))) == 40


@pytest.mark.parametrize("room", [20_000, 300_000, 700_000, 1_200_000])
def test_a_full_disk_gives_a_clear_error_and_spoils_nothing(tmp_path: Path, room: int) -> None:
    def fill_disk() -> None:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    def run(**options: Any) -> subprocess.CompletedProcess[str]:
        command = [TOLKA, "translate", tmp_path / "a.txt", "--to", "de", "--engine", "pseudo", "--json"]
        environment = {"TOLKA_HOME": str(tmp_path / "home")}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False, **options)

    (tmp_path / "a.txt").write_text(document(1, 80))
    stopped = run(preexec_fn=fill_disk)
    assert stopped.returncode == 1 and "disk has room" in json.loads(stopped.stdout)["error"]["message"]
    assert not (tmp_path / "a.de.txt").exists()
    assert run().returncode == 0
    assert (tmp_path / "a.de.txt").read_text().count("«") == 320
    with closing(sqlite3.connect(tmp_path / "home/tolka.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_an_overloaded_server_sheds_load_and_goes_on(tmp_path: Path) -> None:
    with Cluster(TOLKA, tmp_path, postgres=False, s3=False) as cluster:
        [server] = cluster.serve(1)
        outcome = under_load(cluster, server, 500, "POST /v1/batches", large_file(125))
        assert (
            outcome.statuses[200] and outcome.statuses[429] + outcome.statuses[503] == 500 - outcome.statuses[200] > 0
        )
        assert outcome.latencies and outcome.megabytes < 500, "the requests alone come to 500 MB"
        assert cluster.finished(cluster.approve("still here"))["status"] == "completed"
