"""The official Python client against `tolka mcp`, in both protocol eras. TOLKA names the binary."""

import asyncio
import json
import os
from pathlib import Path
from typing import Any

import pytest
from mcp import Client, StdioServerParameters

ERAS = pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])


def connect(folder: Path, mode: str) -> Client:
    server = StdioServerParameters(
        command=str(Path(os.environ["TOLKA"]).resolve()),
        args=["mcp", "--root", str(folder)],
        env={"TOLKA_HOME": str(folder / ".home")},
    )
    return Client(server, mode=mode)


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def approve_and_wait(client: Client, batch: Any) -> None:
    await call(client, "approve_translation", batch_id=batch["id"], expected_plan_revision=batch["plan_revision"])
    assert (await call(client, "get_batch", batch_id=batch["id"], wait_seconds=50))["status"] == "completed"


@ERAS
def test_a_file_goes_through_create_plan_approve_and_result(tmp_path: Path, mode: str, version: str) -> None:
    (tmp_path / "en.json").write_text('{"hello": "Hello {name}"}')

    async def flow() -> None:
        async with connect(tmp_path, mode) as client:
            assert client.protocol_version == version
            assert "approve_translation" in [tool.name for tool in (await client.list_tools()).tools]
            [file] = (await call(client, "list_files"))["data"]
            batch = await call(client, "create_translation", file_path=file["path"])
            assert batch["status"] == "awaiting_instructions"
            batch = await call(
                client, "plan_translation", batch_id=batch["id"], target_languages=["de"], engine="pseudo"
            )
            assert batch["plan"]["totals"]["words"] == 1
            await approve_and_wait(client, batch)
            result = await client.call_tool("get_batch_result_link", {"batch_id": batch["id"]})
            text, link = result.content
            assert result.structured_content["path"] in text.text
            assert (link.type, str(link.uri)) == ("resource_link", (tmp_path / "de.json").resolve().as_uri())

    asyncio.run(flow())
    assert json.loads((tmp_path / "de.json").read_bytes()) == {"hello": "«Hélló {name}»"}


@ERAS
def test_content_errors_and_resources(tmp_path: Path, mode: str, version: str) -> None:
    async def flow() -> None:
        async with connect(tmp_path, mode) as client:
            assert client.protocol_version == version

            async def read(uri: str) -> str:
                return (await client.read_resource(uri)).contents[0].text

            batch = await call(client, "create_translation", content="Save", target_languages=["fr"], engine="pseudo")
            stale = await client.call_tool(
                "approve_translation", {"batch_id": batch["id"], "expected_plan_revision": 9}
            )
            assert stale.is_error
            assert stale.structured_content["error"]["code"] == "plan_changed"
            await approve_and_wait(client, batch)
            result = await client.call_tool("get_batch_result_link", {"batch_id": batch["id"], "format": "content"})
            assert result.structured_content["content"] == await read(str(result.content[1].uri)) == "«Sávé»"
            assert json.loads(await read(f"tolka://batches/{batch['id']}"))["status"] == "completed"
            for resource in (await client.list_resources()).resources:
                assert await read(str(resource.uri))

    asyncio.run(flow())
