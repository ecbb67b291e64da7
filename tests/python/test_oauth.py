"""The official clients and the conformance suite against the OAuth server, with a user who fills in its forms."""

import asyncio
import json
import os
import re
import socket
import ssl
import subprocess
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx2
import pytest
from conftest import NODE_TESTS, Site
from mcp import Client
from mcp.client.oauth import BrowserAuth, ServerSettings
from scripted_chat import chat, results
from test_mcp import call

USER = {"email": "ada@example.com", "password": "correct horse"}
WAYS = pytest.mark.parametrize("way", ["Registered app", "Documented app"])


class Document(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        client_id = f"https://{self.headers['Host']}{self.path}"
        metadata = {"client_name": "Documented app", "redirect_uris": ["http://127.0.0.1/callback"]}
        body = json.dumps({"client_id": client_id, **metadata}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def document(unstarted_site: Site, tmp_path: Path) -> Iterator[str]:
    """The URL of a client's metadata document, on a loopback HTTPS server that the site trusts and may reach."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=app", *extensions]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Document) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        host = f"127.0.0.1:{server.server_port}"
        unstarted_site.environment["SSL_CERT_FILE"] = str(certificate)
        with Path(unstarted_site.environment["TOLKA_HOME"], "config.toml").open("a") as config:
            config.write(f'[file_url]\nallowed_hosts = ["{host}"]\n')
        threading.Thread(target=server.serve_forever).start()
        yield f"https://{host}/client.json"
        server.shutdown()


@pytest.fixture
def site(unstarted_site: Site, document: str) -> Site:
    """A site whose owner has followed the link that it printed."""
    link = unstarted_site.serve().stdout.readline().split()[-1]
    assert httpx2.post(link, data={**USER, "name": "Ada"}).status_code == 303
    return unstarted_site


def allow(page: str, app: str) -> str:
    """Signs in and consents, as a browser would. Gives the address that leads back to the app."""
    with httpx2.Client() as browser:
        consent = browser.post(browser.get(page, follow_redirects=True).url, data=USER, follow_redirects=True)
        assert app in consent.text
        [csrf_token, *_] = re.findall(r'name="csrf_token" value="([^"]+)"', consent.text)
        return browser.post(consent.url, data={"csrf_token": csrf_token, "decision": "allow"}).headers["location"]


def start_node(site: Site, *arguments: str) -> subprocess.Popen[str]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(
        ["node", *arguments], cwd=NODE_TESTS, env={"PATH": os.environ["PATH"]}, text=True, **pipes
    )
    site.processes.enter_context(process)
    site.processes.callback(process.kill)
    return process


def connected_apps(site: Site) -> list[str]:
    return [app["client_name"] for app in json.load(site.start("apps", "--json").stdout)["data"]]


@WAYS
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_python_client_gets_from_a_bare_url_to_a_tool_call(site: Site, document: str, way: str, host: str) -> None:
    async def open_url(page: str) -> None:
        await asyncio.to_thread(lambda: httpx2.get(allow(page, way)))

    async def flow() -> str:
        url = f"{site.url.replace('127.0.0.1', host)}/mcp"
        settings = ServerSettings(redirect_uri="http://127.0.0.1:0/callback", allow_fixed_redirect_uri=True)
        published = {"client_metadata_url": document, "server_settings": {url: settings}}
        auth = BrowserAuth("Registered app", open_url=open_url, **(published if way == "Documented app" else {}))
        async with Client(url, auth=auth) as client:
            return (await call(client, "get_account"))["credential"]["id"]

    assert asyncio.run(flow()) == USER["email"]
    assert connected_apps(site) == [way]


@WAYS
@pytest.mark.parametrize("client", ["client", "sdk"])
def test_a_typescript_client_gets_from_a_bare_url_to_a_tool_call(
    site: Site, document: str, way: str, client: str
) -> None:
    process = start_node(site, "oauth.js", client, f"{site.url}/mcp", *([document] if way == "Documented app" else []))
    output, _ = process.communicate(allow(process.stdout.readline().strip(), way) + "\n", timeout=60)
    assert (process.returncode, output.strip()) == (0, USER["email"])
    assert connected_apps(site) == [way]
    assert not re.search("tolka_(access|refresh|code|link|session)_|correct horse", site.log.read_text())


def test_the_conformance_suites_authorization_scenarios(site: Site) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    # A public client: the suite sends no secret to a server that offers the method `none`.
    metadata = {"redirect_uris": [f"http://127.0.0.1:{port}/callback"]}
    client = httpx2.post(f"{site.url}/oauth/register", json={"client_name": "Suite", **metadata}).json()
    options = ["--url", site.url, "--resource", f"{site.url}/mcp", "--port", port, "--client-id", client["client_id"]]
    process = start_node(site, "node_modules/.bin/conformance", "authorization", *options)
    page = next(line for line in process.stdout if line.startswith(f"{site.url}/oauth/authorize"))
    httpx2.get(allow(page.strip(), "Suite"))
    report = process.stdout.read()
    assert process.wait() == 0, report
    # A scenario that is skipped exits with 0 too.
    assert "Total: 3 passed, 0 failed" in report


def test_tolka_chat_signs_in_once_and_stays_signed_in(site: Site, tmp_path: Path) -> None:
    def script(request):
        return next(iter(results(request)), ("get_account", {}))

    servers = {"team": {"url": f"{site.url}/mcp"}}
    for must_sign_in in [True, False]:
        answer, shown = chat(tmp_path, servers, script, consent=lambda page: allow(page, "tolka chat"))
        assert USER["email"] in answer
        assert ("asks you to sign in" in shown) == must_sign_in
    assert connected_apps(site) == ["tolka chat"]
