"""`tolka serve` as a process, and the official Python and TypeScript clients against it."""

import asyncio
import json
from pathlib import Path
from typing import Any

import docx
import httpx2
import pytest
from conftest import Site
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth
from mcp.types import ElicitResult
from test_mcp import ERAS, approve_and_wait, call


@pytest.fixture
def report(tmp_path: Path) -> Path:
    document = docx.Document()
    document.add_paragraph("Sales are ").add_run("rising").bold = True
    document.save(tmp_path / "report.docx")
    return tmp_path / "report.docx"


def check_translated(path: Path) -> None:
    [paragraph] = docx.Document(path).paragraphs
    assert paragraph.text == "«Sálés áré rísíng»"
    assert [run.text for run in paragraph.runs if run.bold] == ["rísíng"]


def connect(site: Site, **options: Any) -> Client:
    return Client(f"{site.url}/mcp", auth=BearerAuth(site.key), **options)


@ERAS
def test_the_python_client_uploads_a_docx(site: Site, report: Path, mode: str, version: str) -> None:
    async def flow() -> str:
        async with connect(site, mode=mode) as client:
            assert client.protocol_version == version
            upload = await call(client, "create_upload_url", filename=report.name, size_bytes=report.stat().st_size)
            httpx2.put(upload["upload_url"], headers=upload["headers"], content=report.read_bytes()).raise_for_status()
            batch = await call(client, "create_translation", upload_id=upload["upload_id"], target_languages=["de"])
            await approve_and_wait(client, batch)
            for resource in (await client.list_resources()).resources:
                assert (await client.read_resource(str(resource.uri))).contents[0].text
            return (await call(client, "get_batch_result_link", batch_id=batch["id"]))["download_url"]

    output = report.with_name("output.docx")
    output.write_bytes(httpx2.get(asyncio.run(flow())).content)
    check_translated(output)


@pytest.mark.parametrize(("client", "version"), [("client", "2026-07-28"), ("sdk", "2025-11-25")])
def test_a_typescript_client_uploads_a_docx(site: Site, report: Path, client: str, version: str) -> None:
    output = report.with_name("output.docx")
    assert site.node("flow.js", client, report, output).strip() == version
    check_translated(output)


def test_tolka_mcp_relays_a_local_file_to_the_server(site: Site, report: Path) -> None:
    async def flow() -> None:
        environment = {**site.remote, "TOLKA_HOME": str(report.with_name("home"))}
        relay = StdioServerParameters(command=site.binary, args=["mcp", "--root", str(report.parent)], env=environment)
        async with Client(relay) as client:
            batch = await call(client, "create_translation", file_path=report.name, target_languages=["de"])
            await approve_and_wait(client, batch)
            check_translated(Path((await call(client, "get_batch_result_link", batch_id=batch["id"]))["path"]))

    asyncio.run(flow())
    assert '"operation":"approve_translation"' in site.log.read_text()


@pytest.mark.parametrize("way", ["http", "stdio", "older stdio", "relay"])
def test_the_user_is_asked_before_a_deletion(site: Site, tmp_path: Path, way: str) -> None:
    actions = ["decline", "accept"]

    async def answer(_: object, question: Any) -> ElicitResult:
        assert "notes.txt" in question.message
        return ElicitResult(action=actions.pop(0))

    async def flow() -> None:
        environment = {**site.environment, **(site.remote if way == "relay" else {})}
        stdio = StdioServerParameters(command=site.binary, args=["mcp", "--root", str(tmp_path)], env=environment)
        options = {"elicitation_callback": answer, "mode": "legacy" if way == "older stdio" else "auto"}
        async with connect(site, **options) if way == "http" else Client(stdio, **options) as client:
            batch = await call(client, "create_translation", content="Hello", filename="notes.txt")
            declined = await client.call_tool("delete_batch", {"batch_id": batch["id"]})
            assert declined.structured_content["error"]["code"] == "declined"
            assert (await call(client, "delete_batch", batch_id=batch["id"]))["deleted"]

    asyncio.run(flow())
    assert not actions


def test_a_separate_worker_finishes_what_a_subscriber_waits_for(unstarted_site: Site) -> None:
    site = unstarted_site
    site.serve("--no-worker")

    async def flow() -> None:
        async with connect(site) as client:
            batch = await call(client, "create_translation", content="Hello", target_languages=["de"])
            await call(client, "approve_translation", batch_id=batch["id"], expected_plan_revision=1)
            assert (await call(client, "get_batch", batch_id=batch["id"], wait_seconds=1))["status"] == "translating"
            async with client.listen(resource_subscriptions=[f"tolka://batches/{batch['id']}"]) as changes:
                worker = site.start("worker")
                async for _ in changes:
                    if (await call(client, "get_batch", batch_id=batch["id"]))["status"] == "completed":
                        break
            worker.terminate()
            assert worker.wait() == 0

    asyncio.run(asyncio.wait_for(flow(), 60))


def test_a_stopping_server_answers_the_call_that_is_waiting(unstarted_site: Site) -> None:
    server = unstarted_site.serve("--no-worker")

    async def stop(*_: object) -> None:
        server.terminate()

    async def flow() -> Any:
        async with connect(unstarted_site) as client:
            await client.list_tools()
            batch = await call(client, "create_translation", content="Hello", target_languages=["de"])
            await call(client, "approve_translation", batch_id=batch["id"], expected_plan_revision=1)
            waiting = {"batch_id": batch["id"], "wait_seconds": 50}
            return await client.call_tool("get_batch", waiting, progress_callback=stop)

    assert asyncio.run(flow()).structured_content["status"] == "translating"
    assert server.wait() == 0


def test_the_log_has_request_ids_and_nothing_secret(unstarted_site: Site) -> None:
    site = unstarted_site
    site.log.write_text("")
    server = site.serve()
    client = httpx2.Client(base_url=site.url, headers={"Authorization": f"Bearer {site.key}"})
    upload = client.post("/v1/uploads", json={"filename": "merger.txt", "size_bytes": 6}).json()["data"]
    httpx2.put(upload["upload_url"], headers=upload["headers"], content=b"merger").raise_for_status()
    batch = client.post("/v1/batches", json={"upload_id": upload["upload_id"], "target_languages": ["de"]})
    path = f"/v1/batches/{batch.json()['data']['id']}"
    client.post(f"{path}/approve", json={"expected_plan_revision": 1})
    client.get(f"{path}?wait_seconds=50")
    link = client.get(f"{path}/result").json()["data"]["download_url"]
    httpx2.get(link).raise_for_status()
    client.get("/merger?search=merger")
    client.post("/mcp", json={"merger": 1}, headers={"Accept": "application/json, text/event-stream"})
    refusal = client.post("/v1/batches", json={"content": "{merger", "filename": "merger.json"})
    server.terminate()
    server.wait()

    log = site.log.read_text()
    for secret in [site.key, upload["headers"]["Authorization"].split()[1], link[-20:], "merger"]:
        assert secret not in log
    line = {line["request_id"]: line for line in map(json.loads, log.splitlines())}[refusal.headers["x-request-id"]]
    assert (line["route"], line["operation"], line["error"]) == ("/v1/batches", "create_translation", "invalid_file")
