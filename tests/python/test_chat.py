"""`tolka chat` against the conformance suite, and with a server on the official TypeScript SDK beside Tolka."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import NODE_TESTS, Site
from scripted_chat import Script, chat, results

PEER = Path(os.environ.get("TOLKA_SHARED", NODE_TESTS.parents[2] / "shared")) / "peers/mcp_server.mjs"
REQUIREMENTS = NODE_TESTS / "node_modules/@modelcontextprotocol/conformance/requirements/2026-07-28.yaml"
SCORED = re.findall(r"- (\S+)", REQUIREMENTS.read_text().split("\nclient:")[1].split("\nnot_scored:")[0])
TOLKA = {"command": str(Path(os.environ["TOLKA"]).resolve()), "args": ["mcp"]}


def batch_id(result: str) -> str:
    return re.search(r"^id: (.+)", result, re.MULTILINE)[1]


def one_call(tool: str) -> Script:
    """The model answers with the tool's result."""
    return lambda request: next(iter(results(request)), (tool, {}))


def printer(ttl: int) -> dict[str, object]:
    return {"printer": {"command": sys.executable, "args": [str(Path(__file__).with_name("task_server.py")), str(ttl)]}}


@pytest.fixture
def peer(tmp_path: Path) -> dict[str, object]:
    if not PEER.exists():
        pytest.skip("TOLKA_SHARED does not lead to peers/mcp_server.mjs")
    # Node looks for a script's packages beside it.
    (tmp_path / "node_modules").symlink_to(NODE_TESTS / "node_modules")
    return {"command": "node", "args": [str(shutil.copy(PEER, tmp_path))]}


@pytest.mark.parametrize("scenario", SCORED)
def test_scored_client_scenario(scenario: str, tmp_path: Path) -> None:
    client = shlex.join([sys.executable, str(Path(__file__).with_name("scripted_chat.py"))])
    suite = ["node", NODE_TESTS / "node_modules/.bin/conformance", "client", "--spec-version", "2026-07-28"]
    command = [*suite, "--scenario", scenario, "--command", client]
    environment = {"PATH": os.environ["PATH"], "TOLKA": TOLKA["command"]}
    done = subprocess.run(command, check=False, cwd=tmp_path, env=environment, capture_output=True, text=True)
    report = done.stdout + done.stderr
    assert done.returncode == 0, report
    assert re.search(r"Passed: [1-9]\d*/\d+, 0 failed, 0 warnings", report), report


def test_a_translation_with_tolka_and_a_peer_that_asks_a_question(peer: dict[str, object], tmp_path: Path) -> None:
    def script(request):
        match results(request):
            case []:
                return "ask", {}
            case [greeting]:
                return "translate", {"text": greeting, "target": "en"}
            case [_, text]:
                file = {"content": json.loads(text)["text"], "filename": "greeting.txt"}
                return "create_translation", {**file, "target_languages": ["de"], "engine": "pseudo"}
            case [_, _, batch]:
                return "approve_translation", {"batch_id": batch_id(batch), "expected_plan_revision": 1}
            case [_, _, batch, _]:
                return "get_batch_result_link", {"batch_id": batch_id(batch), "format": "content"}
            case [*_, result]:
                return result

    answer, shown = chat(tmp_path, {"tolka": TOLKA, "peer": peer}, script, "Ada\n")
    assert "hí Ádá»" in answer
    assert "The server peer asks: Name?" in shown


def test_a_question_that_nobody_answers_is_not_accepted(peer: dict[str, object], tmp_path: Path) -> None:
    answer, _ = chat(tmp_path, {"peer": peer}, one_call("ask"))
    assert answer == "declined"


def test_the_chat_goes_on_when_an_older_server_dies(tmp_path: Path) -> None:
    offered = []

    def script(request):
        offered.append({tool["function"]["name"] for tool in request["tools"]})
        calls = [("environment", {}), ("ask", {}), ("die", {}), ("get_account", {})]
        return next(iter(calls[len(results(request)) :]), json.dumps(results(request)))

    older = {"command": "node", "args": [str(NODE_TESTS / "older-server.js")], "env": {"OWN": "${TOLKA_HOME}"}}
    answer, shown = chat(tmp_path, {"older": older, "tolka": TOLKA}, script, "many\n3\n\n")
    environment, answered, died, account = json.loads(answer)
    assert json.loads(environment)["OWN"] == str(tmp_path / "home")
    assert "HOUSE_KEY" not in environment
    assert json.loads(answered) == {"action": "accept", "content": {"copies": 3, "size": "A4"}}
    assert died.startswith("Error: The server older failed")
    assert "supported_formats" in account
    assert "Going on without the server older" in shown
    assert offered[0] - offered[-1] == {"environment", "ask", "die"}


@pytest.mark.parametrize(("ttl", "lists"), [(60_000, 1), (0, 3)])
def test_a_task_shows_progress_and_asks_and_tools_are_cached(ttl: int, lists: int, tmp_path: Path) -> None:
    answer, shown = chat(tmp_path, printer(ttl), one_call("print"), "y\n")
    assert json.loads(answer)["staple"]["action"] == "accept"
    assert re.search("Warming up.*Half done.*Staple it", shown, re.DOTALL), shown
    assert (tmp_path / "methods").read_text().count("tools/list") == lists


def test_an_interrupt_cancels_the_task(tmp_path: Path) -> None:
    chat(tmp_path, printer(0), one_call("hang"), interrupt_at="Paper jam")
    assert "tasks/cancel" in (tmp_path / "methods").read_text()


def test_a_key_in_the_headers_reaches_a_remote_tolka(site: Site, tmp_path: Path) -> None:
    remote = {"url": f"{site.url}/mcp", "headers": {"Authorization": f"Bearer {site.key}"}}
    answer, _ = chat(tmp_path, {"remote": remote}, one_call("get_account"))
    assert "supported_formats" in answer
