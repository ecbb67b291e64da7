"""Several nodes as one service, and backups that move between databases. TOLKA names the binary."""

import asyncio
import itertools
import os
import sqlite3
import subprocess
import threading
import time
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

import httpx2
import pytest
from cluster import Cluster, document, wait_for
from mcp import Client
from mcp.client.extension import ClaimContext, ClientExtension, ResultClaim
from mcp.client.oauth import BearerAuth
from mcp.types import CallToolResult, ElicitResult, GetTaskRequest, Result
from test_mcp import call

TOLKA = Path(os.environ["TOLKA"]).resolve()


class Task(Result):
    result_type: Literal["task"]
    task_id: str


class TaskState(Result):
    status: str
    result: dict[str, Any] | None = None


class GetTask(GetTaskRequest):
    name_param = "taskId"


class Tasks(ClientExtension):
    """The client leaves the tasks extension to its users."""

    identifier = "io.modelcontextprotocol/tasks"
    polls = 0

    def claims(self) -> list[ResultClaim[Task]]:
        return [ResultClaim(result_type="task", model=Task, resolve=self.follow)]

    async def follow(self, task: Task, context: ClaimContext) -> CallToolResult:
        request = GetTask(params={"taskId": task.task_id})
        while (state := await context.session.send_request(request, TaskState)).status == "working":
            self.polls += 1
            await asyncio.sleep(0.2)
        return CallToolResult.model_validate(state.result)


def test_each_request_of_one_translation_lands_on_another_node(tmp_path: Path) -> None:
    # Large enough for an upload in several parts.
    source = (document(1, 2) + "\n\n" + "0123456789" * 600_000).encode()
    questions, tasks = [], Tasks()

    async def confirm(_: object, question: Any) -> ElicitResult:
        questions.append(question.message)
        return ElicitResult(action="accept")

    async def flow(cluster: Cluster) -> bytes:
        options = {"auth": BearerAuth(cluster.key), "elicitation_callback": confirm, "extensions": [tasks]}
        async with Client(f"{cluster.url}/mcp", **options) as client:
            upload = await call(client, "create_upload_url", filename="notes.txt", size_bytes=len(source))
            httpx2.put(upload["upload_url"], headers=upload["headers"], content=source, timeout=60).raise_for_status()
            batch = await call(client, "create_translation", upload_id=upload["upload_id"], source_language="en")
            batch = await call(client, "plan_translation", batch_id=batch["id"], target_languages=["de"])
            async with client.listen(resource_subscriptions=[f"tolka://batches/{batch['id']}"]) as changes:
                ended = await call(client, "approve_translation", batch_id=batch["id"], expected_plan_revision=1)
                assert ended["status"] == "completed" and tasks.polls
                assert await anext(aiter(changes))
            link = await call(client, "get_batch_result_link", batch_id=batch["id"])
            return httpx2.get(link["download_url"], timeout=60).content

    with Cluster(TOLKA, tmp_path, postgres=True, s3=True, latency=1) as cluster:
        cluster.serve(3)
        assert asyncio.run(asyncio.wait_for(flow(cluster), 120)) == source.upper()
        assert len(questions) == 1 and "4000 credits" in questions[0]
        nodes = [line.split()[0] for line in (tmp_path / "access.log").read_text().splitlines()]
        assert len(set(nodes)) == 3
        # The subscription is logged when it ends, out of its turn.
        assert sum(one == other for one, other in itertools.pairwise(nodes)) <= 2

        user = [TOLKA, "users", "add", "owner@example.com", "--role=owner", "--password-stdin"]
        subprocess.run(user, input=b"a long password", env=cluster.process_environment(), check=True)
        with httpx2.Client(base_url=cluster.url) as browser:
            browser.post("/sign-in", data={"email": "owner@example.com", "password": "a long password"})
            assert all("notes.txt" in browser.get("/batches").text for _ in range(3))
        assert not list(tmp_path.glob("*/blobs")) and not list(tmp_path.glob("*/tolka.db"))


def test_workers_share_a_batch_and_take_turns_between_workspaces(tmp_path: Path) -> None:
    with Cluster(TOLKA, tmp_path, postgres=True, s3=True, latency=0.1) as cluster:
        cluster.parallelism = 1
        cluster.serve(1, "--no-worker")
        flood = [cluster.approve(document(seed, 1)) for seed in range(30)]
        cluster.command("workspaces", "create", "other")
        busy, cluster.key = cluster.key, cluster.command("keys", "create", "--name=a", "--workspace=other")["key"]
        texts: list[str] = []
        cluster.engine.on_request = texts.extend
        small = cluster.approve("one small job")
        for _ in range(2):
            cluster.start("worker")
        assert cluster.finished(small)["status"] == "completed"
        assert texts.index("one small job") < 20, "it did not wait for the 120 paragraphs that came first"
        cluster.key = busy
        assert {cluster.finished(batch)["status"] for batch in flood} == {"completed"}
        assert set(cluster.engine.chunks.values()) == {1}


def contents(cluster: Cluster, batches: list[str]) -> list[object]:
    files = [cluster.request(f"{batch}/result?format=file") for batch in batches]
    memory = cluster.call(
        "/operations/search_memory", {"text": "open the door", "source_language": "en", "target_language": "de"}
    )
    return [files, memory, cluster.call("/glossaries/en-de"), [cluster.call(batch) for batch in batches]]


def test_a_backup_of_a_busy_server_moves_to_postgresql_and_back(tmp_path: Path) -> None:
    first, second = tmp_path / "first.zip", tmp_path / "second.zip"
    with Cluster(TOLKA, tmp_path / "sqlite", postgres=False, s3=False) as cluster:
        cluster.serve(1)
        cluster.command("credits", "grant", "1000000")
        cluster.call("/glossaries/en-de", {"terms": {"gate": "Tör"}}, "PATCH")
        batches = [cluster.approve(text) for text in ["open the door", document(1, 2)]]
        assert {cluster.finished(batch)["status"] for batch in batches} == {"completed"}
        expected, key, is_done = contents(cluster, batches), cluster.key, threading.Event()

        def churn(busy: Cluster) -> None:
            while not is_done.is_set():
                batch = busy.approve(f"here today {os.urandom(4).hex()}")
                busy.finished(batch)
                busy.call(batch, method="DELETE")

        threads = [threading.Thread(target=churn, args=[cluster]) for _ in range(3)]
        for thread in threads:
            thread.start()
        reports = [cluster.command("backup", first, "--force") for _ in range(3)]
        is_done.set()
        for thread in threads:
            thread.join()
        assert all(report["files"] >= 4 for report in reports), reports
        assert cluster.command("backup", first)["error"]["code"] == "path_not_allowed"
        assert "in use" in cluster.command("restore", first)["error"]["message"]
        assert first.stat().st_mode & 0o077 == 0
        assert len(list((tmp_path / "sqlite/home/blobs").glob("bat_*"))) == 2, "deletions were only put off"

    for name, is_shared, source in [("postgres", True, first), ("again", False, second)]:
        with Cluster(TOLKA, tmp_path / name, postgres=is_shared, s3=is_shared) as cluster:
            assert cluster.command("restore", source)["files"] >= 4
            cluster.key = key
            cluster.serve(1)
            assert contents(cluster, batches) == expected
            for batch in cluster.call("/batches?limit=100"):
                if batch["approved_by"]:
                    assert cluster.finished(f"/batches/{batch['id']}")["status"] == "completed"
                    assert cluster.request(f"/batches/{batch['id']}/result?format=file")
            credits = cluster.call("/credits")
            assert credits["balance"] + cluster.call("/usage")["totals"]["credits_used"] == 1_000_000
            cluster.command("backup", second, "--force")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rows: rows.replace(b'{"migrations":', b'{"migrations":9'), "newer release"),
        (lambda rows: rows.replace(b'"columns":["id"', b'"columns":["id); --"'), "not as Tolka writes it"),
        (lambda rows: rows[:-5], "cannot be read"),
    ],
)
def test_a_bad_backup_is_refused_and_leaves_the_database_new(tmp_path: Path, spoil: Any, words: str) -> None:
    good, bad = tmp_path / "good.zip", tmp_path / "bad.zip"
    with Cluster(TOLKA, tmp_path / "old", postgres=False, s3=False) as cluster:
        cluster.command("backup", good)
    with zipfile.ZipFile(good) as source, zipfile.ZipFile(bad, "w") as target:
        target.writestr("database.jsonl", spoil(source.read("database.jsonl")))
    with Cluster(TOLKA, tmp_path / "new", postgres=False, s3=False) as cluster:
        assert words in cluster.command("restore", bad)["error"]["message"]
        assert cluster.command("restore", __file__)["error"]["code"] == "invalid_file"
        assert cluster.command("restore", good) == {"files": 0, "skipped": []}


def test_retention_erases_old_documents_only_when_it_is_set(tmp_path: Path) -> None:
    with Cluster(TOLKA, tmp_path, postgres=False, s3=False) as cluster:
        [server] = cluster.serve(1)
        old, new = (cluster.finished(cluster.approve(text))["id"] for text in ["old news", "fresh news"])
        with closing(sqlite3.connect(tmp_path / "home/tolka.db")) as database, database:
            database.execute("UPDATE batches SET finished_at = finished_at - 3 * 86400000 WHERE id = ?", [old])
        for config, kept in [("", [new, old]), ("retention_days = 2", [new])]:
            server.terminate()
            server.wait()
            (tmp_path / "home/config.toml").unlink()
            cluster.config = config
            [server] = cluster.serve(1)
            time.sleep(1)
            wait_for(lambda kept=kept: sorted(os.listdir(tmp_path / "home/blobs"), reverse=True) == kept)
            assert [batch["id"] for batch in cluster.call("/batches")] == kept
        assert cluster.call("/usage")["totals"]["credits_used"] == 4
