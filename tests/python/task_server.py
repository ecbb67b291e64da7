"""An MCP 2026-07-28 server whose tools start tasks. usage: task_server.py TTL_MS; it logs its methods to `methods`."""

import json
import sys
from pathlib import Path

TIME = "2026-01-01T00:00:00Z"
QUESTION = {"message": "Staple it?", "mode": "form", "requestedSchema": {"type": "object", "properties": {}}}

answers = {}
for line in sys.stdin:
    request = json.loads(line)
    with Path("methods").open("a") as log:
        print(request["method"], file=log)
    parameters = request.get("params", {})
    name = parameters.get("name") or parameters.get("taskId")
    task = {"taskId": name, "createdAt": TIME, "lastUpdatedAt": TIME, "ttlMs": None, "pollIntervalMs": 1}
    cache = {"ttlMs": int(sys.argv[1]), "cacheScope": "public"}
    match request["method"]:
        case "server/discover":
            capabilities = {"tools": {}, "extensions": {"io.modelcontextprotocol/tasks": {}}}
            result = {"supportedVersions": ["2026-07-28"], "capabilities": capabilities, **cache}
        case "tools/list":
            result = {
                "tools": [{"name": tool, "inputSchema": {"type": "object"}} for tool in ("print", "hang")],
                **cache,
            }
        case "tools/call":
            result = {**task, "resultType": "task", "status": "working", "statusMessage": "Warming up"}
        case "tasks/get" if name == "hang":
            result = {**task, "status": "working", "statusMessage": "Paper jam"}
        case "tasks/get" if answers:
            result = {**task, "status": "completed", "result": {"content": [], "structuredContent": answers}}
        case "tasks/get":
            requests = {"staple": {"method": "elicitation/create", "params": QUESTION}}
            result = {**task, "status": "input_required", "statusMessage": "Half done", "inputRequests": requests}
        case _:
            answers, result = parameters.get("inputResponses", answers), {}
    if "id" in request:
        print(
            json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": {"resultType": "complete", **result}}),
            flush=True,
        )
