"""Schemathesis against the OpenAPI document."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import httpx2
from conftest import Site

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"


def without_file_url(fields: dict[str, Any]) -> dict[str, Any]:
    """The server would try to fetch whatever address was made up."""
    return {name: value for name, value in fields.items() if name != "file_url"}


def test_no_request_brings_a_server_error_or_an_undocumented_answer(site: Site, tmp_path: Path) -> None:
    document = httpx2.get(f"{site.url}/openapi.json").json(object_hook=without_file_url)
    routes = [route for methods in document["paths"].values() for route in methods.values()]
    scopes = {route["security"][0]["key"][0] for route in routes if "security" in route}
    client = httpx2.Client(base_url=site.url, headers={"Authorization": f"Bearer {site.key}"})

    # Made-up ids would get no further than `not_found`.
    file = {"content": "Hello", "target_languages": ["de"]}
    planned, completed = (client.post("/v1/batches", json=file).json()["data"]["id"] for _ in range(2))
    client.post(f"/v1/batches/{completed}/approve", json={"expected_plan_revision": 1}).raise_for_status()
    client.get(f"/v1/batches/{completed}?wait_seconds=50").raise_for_status()
    known = {"batch_id": [planned, completed], "language_pair": ["en-de", "en-US-fr"], "key_id": ["key_unknown"]}
    for route in routes:
        for parameter in route.get("parameters", []):
            # Deleting the batches would leave the other routes nothing to work on.
            if parameter["name"] in known and route["operationId"] != "delete_batch":
                parameter["schema"]["enum"] = known[parameter["name"]]
    (tmp_path / "openapi.json").write_text(json.dumps(document))

    key = site.new_key("--scopes", ",".join(scopes))
    command = [Path(sys.executable).with_name("schemathesis"), "run", "openapi.json", "--url", site.url]
    command += ["--header", f"Authorization: Bearer {key}", "--checks", CHECKS, "--phases", "examples,coverage,fuzzing"]
    command += ["--max-examples", "25", "--seed", "1", "--suppress-health-check", "all"]
    done = subprocess.run(command, check=False, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    statuses = [json.loads(line).get("status", 0) for line in site.log.read_text().splitlines() if line.startswith("{")]
    assert max(statuses) < 500
    assert statuses.count(200) > len(routes)
