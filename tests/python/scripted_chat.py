"""Runs `tolka chat` with a scripted model, and stands in for the user's browser.

As a program, it is the client that the conformance suite starts: scripted_chat.py SERVER_URL, with TOLKA set.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

# From a request to the model, to the name and arguments of a call, or to the final answer.
Script = Callable[[dict[str, Any]], tuple[str, dict[str, Any]] | str]


def results(request: dict[str, Any]) -> list[str]:
    return [message["content"] for message in request["messages"] if message["role"] == "tool"]


def model(script: Script) -> HTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            step = script(request)
            if isinstance(step, str):
                message = {"content": step}
            else:
                function = {"name": step[0], "arguments": json.dumps(step[1])}
                message = {"tool_calls": [{"id": f"{len(results(request))}", "type": "function", "function": function}]}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    return HTTPServer(("127.0.0.1", 0), Handler)


def chat(
    folder: Path,
    servers: dict[str, Any],
    script: Script,
    typed: str = "",
    interrupt_at: str = "",
    consent: Callable[[str], str] = str,
) -> tuple[str, str]:
    """The answer, and what was shown on the way. The folder is both the working folder and the home's parent.

    `consent` fills in the pages at a sign-in's address, and gives the address that the browser goes on to.
    """
    with model(script) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        (folder / "home").mkdir(exist_ok=True)
        engine = f'kind = "openai"\nmodel = "scripted"\nbase_url = "http://127.0.0.1:{server.server_port}"'
        (folder / "home/config.toml").write_text(f'[engines.house]\n{engine}\napi_key_env = "HOUSE_KEY"\n')
        (folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        (folder / "typed").write_text(typed)
        command = [
            Path(os.environ["TOLKA"]).resolve(),
            "chat",
            "--servers",
            "mcp.json",
            "--approve",
            "always",
            "-p",
            "Go",
        ]
        environment = {"PATH": os.environ["PATH"], "TOLKA_HOME": str(folder / "home"), "HOUSE_KEY": "secret"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        browser, shown = urllib.request.build_opener(urllib.request.ProxyHandler({})), ""
        with (
            (folder / "typed").open() as stdin,
            subprocess.Popen(command, cwd=folder, env=environment, stdin=stdin, **pipes) as process,
        ):
            for line in process.stderr:
                shown += line
                if interrupt_at and interrupt_at in line:
                    process.send_signal(signal.SIGINT)
                if line.startswith(("Open http://localhost:", "Open http://127.0.0.1:")):
                    with suppress(OSError):
                        browser.open(consent(line.removeprefix("Open ").strip()), timeout=10).close()
            answer = process.stdout.read().strip()
        server.shutdown()
    assert process.returncode == (130 if interrupt_at else 0), shown
    return answer, shown


def main(url: str) -> None:
    """The model makes the calls that the scenario names, or else calls every tool once."""
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    samples = {"number": 1, "integer": 1, "boolean": True}

    def sample_call(tool: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        schema = tool["parameters"]
        fields = {name: schema["properties"][name] for name in schema.get("required", [])}
        return tool["name"], {name: samples.get(field.get("type"), "text") for name, field in fields.items()}

    def script(request: dict[str, Any]) -> tuple[str, dict[str, Any]] | str:
        named = [(call["name"], call["arguments"]) for call in context.get("toolCalls", [])]
        calls = named or [sample_call(tool["function"]) for tool in request.get("tools", [])]
        return next(iter(calls[len(results(request)) :]), "Done")

    oauth = {
        "clientId": context.get("client_id"),
        "clientSecret": context.get("client_secret"),
        "clientMetadataUrl": "https://conformance-test.local/client-metadata.json",
    }
    with tempfile.TemporaryDirectory() as folder:
        servers = {"suite": {"url": url, "oauth": oauth}}
        print(*chat(Path(folder), servers, script, "yes\n" * 10))
        if os.environ["MCP_CONFORMANCE_SCENARIO"] == "auth/metadata-default":
            # The next chat is still signed in, by a file that only its owner can read.
            _, shown = chat(Path(folder), servers, script)
            assert "Tools: 1." in shown and "sign in" not in shown, shown
            assert [file.stat().st_mode & 0o077 for file in Path(folder, "home/chat").iterdir()] == [0]


if __name__ == "__main__":
    main(sys.argv[1])
