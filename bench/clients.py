"""Each feature as a user of each interface does it. A method returns what the user would see."""

from __future__ import annotations

import json
import re
import subprocess
import urllib.request
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from measure import TOLKA, clock
from server import VERSION, first_line, message
from web import Browser, field

PAIR = {"source_language": "en", "target_language": "de"}
LANGUAGES = {"source_language": "en", "target_languages": ["de"]}


def fetch(url: str, data: bytes | None = None, headers: Mapping[str, str] = {}, method: str | None = None) -> str:
    with urllib.request.urlopen(urllib.request.Request(url, data, dict(headers), method=method)) as answer:
        return str(answer.read().decode())


class CommandLine:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment

    def run(self, *arguments: str | Path) -> str:
        return clock([TOLKA, *arguments, "--json"], self.environment)[1]

    def translate_file(self, path: Path) -> str:
        output = path.with_suffix(".de.json")
        self.run("translate", path, "--from", "en", "--to", "de", "-o", output)
        return output.read_text()

    def translate_text(self, text: str) -> str:
        return self.run("translate", "--text", text, "--from", "en", "--to", "de")

    def import_glossary(self, path: Path) -> str:
        return self.run("glossaries", "import", "en-fr", path, "--name", path.stem)

    def import_memory(self, path: Path) -> str:
        return self.run("memory", "import", path)

    def search_memory(self, text: str) -> str:
        return self.run("memory", "search", "--to", "de", text)

    def start_project(self, path: Path) -> str:
        project = json.loads(self.run("projects", "create", path.stem, "--from", "en", "--to", "de"))
        return self.run("projects", "add", project["id"], path)


class Operations:
    """What MCP and REST have in common."""

    def call(self, operation: str, /, **arguments: object) -> Any:
        raise NotImplementedError

    def hand_over(self, path: Path) -> dict[str, str]:
        upload = self.call("create_upload_url", filename=path.name, size_bytes=path.stat().st_size)
        fetch(upload["upload_url"], path.read_bytes(), upload["headers"], "PUT")
        return {"upload_id": upload["upload_id"]}

    def receive(self, result: Mapping[str, str]) -> str:
        return fetch(result["download_url"])

    def translate_file(self, path: Path) -> str:
        batch = self.call("create_translation", **self.hand_over(path), **LANGUAGES)["id"]
        self.call("approve_translation", batch_id=batch, expected_plan_revision=1)
        self.call("get_batch", batch_id=batch, wait_seconds=50)
        return self.receive(self.call("get_batch_result_link", batch_id=batch))

    def translate_text(self, text: str) -> str:
        return str(self.call("translate_text", texts=[text], **PAIR))

    def import_glossary(self, path: Path) -> str:
        return str(self.call("edit_glossary_terms", language_pair="en-fr", name=path.stem, **self.hand_over(path)))

    def search_memory(self, text: str) -> str:
        return str(self.call("search_memory", text=text, **PAIR))

    def start_project(self, path: Path) -> str:
        project = self.call("create_project", name=path.stem, **LANGUAGES)["id"]
        return str(self.call("add_project_file", project_id=project, **self.hand_over(path)))


class Stdio(Operations):
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process

    def call(self, operation: str, /, **arguments: object) -> Any:
        assert self.process.stdin
        self.process.stdin.write(message("tools/call", name=operation, arguments=arguments) + b"\n")
        self.process.stdin.flush()
        return content(first_line(self.process))

    def hand_over(self, path: Path) -> dict[str, str]:
        return {"file_path": str(path)}

    def receive(self, result: Mapping[str, str]) -> str:
        return Path(result["path"]).read_text()


class Http(Operations):
    def __init__(self, url: str, key: str) -> None:
        self.url = f"{url}/mcp"
        self.headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": VERSION,
            "Mcp-Method": "tools/call",
        }

    def call(self, operation: str, /, **arguments: object) -> Any:
        body = message("tools/call", name=operation, arguments=arguments)
        answer = fetch(self.url, body, {**self.headers, "Mcp-Name": operation})
        return content(answer[answer.index("{") :])


def content(answer: str) -> Any:
    result = json.loads(answer)["result"]
    assert not result.get("isError"), answer
    return result["structuredContent"]


class Rest(Operations):
    def __init__(self, url: str, key: str) -> None:
        self.url, self.headers = f"{url}/v1/operations", {"Authorization": f"Bearer {key}"}

    def call(self, operation: str, /, **arguments: object) -> Any:
        return json.loads(fetch(f"{self.url}/{operation}", json.dumps(arguments).encode(), self.headers))["data"]

    def import_memory(self, path: Path) -> str:
        return str(self.call("import_memory", **self.hand_over(path)))


class Web:
    """Sends the pages' forms and follows their redirects, but draws nothing."""

    def __init__(self, url: str, setup_link: str) -> None:
        self.url, self.browser = url, Browser()
        page = self.browser.post(setup_link, {"email": "bench@example.com", "password": "a long password"}, "Translate")
        self.token = field(page, "csrf_token")

    def submit(self, page: str, fields: Mapping[str, str], file: Path | None = None) -> tuple[str, str]:
        """The path and the text of the page that it leads to."""
        parts = [(f'name="{name}"', value.encode()) for name, value in {"csrf_token": self.token, **fields}.items()]
        parts += [(f'name="file"; filename="{file.name}"', file.read_bytes())] if file else []
        head = "--edge\r\nContent-Disposition: form-data; {}\r\n\r\n"
        body = b"".join(head.format(name).encode() + value + b"\r\n" for name, value in parts) + b"--edge--\r\n"
        request = urllib.request.Request(self.url + page, body, {"Content-Type": "multipart/form-data; boundary=edge"})
        with self.browser.opener.open(request) as answer:
            return re.sub(r"\?.*", "", answer.url.removeprefix(self.url)), answer.read().decode()

    def translate_file(self, path: Path) -> str:
        batch, _ = self.submit("/", {"source_language": "en", "target_languages": "de"}, path)
        _, page = self.submit(batch, {"intent": "approve", "plan_revision": "1", "quality": "standard"})
        while f"{batch[1:]}/download" not in page:
            page = self.browser.get(self.url + batch, path.name)
        return self.browser.get(f"{self.url}{batch}/download", "")

    def translate_text(self, text: str) -> str:
        return self.submit("/text", {"text": text, **PAIR})[1]

    def import_glossary(self, path: Path) -> str:
        return self.submit("/glossaries", {**PAIR, "target_language": "fr", "name": path.stem}, path)[1]

    def import_memory(self, path: Path) -> str:
        return self.submit("/memory", {"intent": "import"}, path)[1]

    def search_memory(self, text: str) -> str:
        return self.browser.get(f"{self.url}/memory?{urlencode({'search': text, 'pair': 'en:de'})}", "")

    def start_project(self, path: Path) -> str:
        project, _ = self.submit("/projects", {"name": path.stem, "source_language": "en", "target_languages": "de"})
        return self.submit(project, {"intent": "add_file"}, path)[1]
