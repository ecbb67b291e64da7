"""The web app and the MCP Apps card, in Debian's Chromium."""

import json
import re
import shutil
import threading
import urllib.request
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from conftest import Site
from playwright.sync_api import Browser, Page, expect, sync_playwright

EMAIL, PASSWORD = "owner@example.com", "a long password"
MARKUP = "<img src=x onerror=alert(1)>"
GUIDE = "# Welcome\n\nRead **the guide** & enjoy.\n\nGood luck.\n"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    assert chromium, "Install Debian's chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser: Browser, request: pytest.FixtureRequest) -> Iterator[Page]:
    """The test fails if a script does, or if a page breaks its own content security policy."""
    faults: list[object] = []
    with browser.new_context(java_script_enabled=getattr(request, "param", True)) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
    assert not faults


@pytest.fixture
def owned_site(unstarted_site: Site, page: Page) -> Site:
    """Set up through the link that the server prints. The page is signed in as the owner."""
    page.goto(unstarted_site.serve().stdout.readline().split()[-1])
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Continue")
    expect(page.get_by_role("heading", level=1)).to_have_text("Translate a file")
    return unstarted_site


def press(page: Any, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def choose_file(page: Page, name: str, content: str) -> None:
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def download(page: Page) -> tuple[str, str]:
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").or_(page.get_by_role("button", name="Download")).click()
    return started.value.suggested_filename, started.value.path().read_text()


def post(site: Site, path: str, body: object, **headers: str) -> Any:
    headers = {"Authorization": f"Bearer {site.key}", "Content-Type": "application/json", **headers}
    with urllib.request.urlopen(urllib.request.Request(site.url + path, json.dumps(body).encode(), headers)) as answer:
        return json.load(answer)


@pytest.mark.parametrize("page", [True, False], ids=["script", "no script"], indirect=True)
def test_a_file_is_uploaded_approved_corrected_and_downloaded(owned_site: Site, page: Page) -> None:
    choose_file(page, f"{MARKUP}.md", GUIDE)
    page.get_by_label("German", exact=True).check()
    press(page, "See the plan")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{MARKUP}.md")
    expect(page.get_by_text("7 words in 3 segments into German")).to_be_visible()
    press(page, "Approve and translate")
    page.get_by_role("link", name="Review side by side").click()

    row = page.get_by_role("article").filter(has_text="enjoy")
    assert "<g1>" not in row.inner_text()
    row.get_by_text("Correct", exact=True).click()
    expect(row.get_by_role("button", name="<g1>…</g1> is bold")).to_be_visible()
    row.get_by_role("textbox").fill("Lies die Anleitung.")
    press(row, "Save")
    expect(row.get_by_role("alert")).to_contain_text("Not saved")
    expect(row.get_by_role("textbox")).to_have_value("Lies die Anleitung.")
    row.get_by_role("textbox").fill("Lies <g1>die Anleitung</g1> & mehr.")
    press(row, "Save")
    expect(row).to_contain_text(EMAIL)
    press(row, "Accept")
    expect(row).to_contain_text("Reviewed")

    name, content = download(page)
    assert name.endswith(".de.md")
    assert content == "# «Wélcómé»\n\nLies **die Anleitung** & mehr.\n\n«Góód lúck.»\n"


def test_a_dropped_file_is_translated_into_arabic_by_keyboard(owned_site: Site, page: Page) -> None:
    drag = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'a.md')); return data }"
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(drag, "Hello\n\nRead **this**\n")})
    expect(page.locator(".drop-zone")).to_contain_text("a.md")
    page.get_by_label("Or say what to do").fill("Translate into Arabic")
    page.get_by_text("More options").click()
    page.get_by_label("Translated by").select_option("human")
    press(page, "See the plan")
    press(page, "Approve and translate")
    page.get_by_role("link", name="Open the segments").click()

    first, second = page.get_by_role("article").all()
    expect(first.get_by_role("textbox")).to_have_css("direction", "rtl")
    first.get_by_role("textbox").fill("مرحبا")
    page.keyboard.press("Control+Enter")
    expect(second.get_by_role("textbox")).to_be_focused()
    page.keyboard.type("اقرأ ")
    second.get_by_role("button", name=re.compile("is bold")).press("Enter")
    page.keyboard.type("هذا")
    page.keyboard.press("Control+Enter")
    expect(second).to_contain_text("Done")
    page.get_by_role("link", name="a.md").click()
    assert download(page) == ("a.ar.md", "مرحبا\n\nاقرأ **هذا**\n")


def test_the_menu_opens_on_a_phone_and_no_page_is_wider_than_it(owned_site: Site, page: Page) -> None:
    page.set_viewport_size({"width": 360, "height": 720})
    for index in range(page.locator("#menu a").count() - 2):
        press(page, "Menu")
        page.locator("#menu a").nth(index).click()
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, page.url


class Callback(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"Back in the app")


@pytest.fixture
def callback_url() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Callback) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/callback"
        server.shutdown()


def test_consent_is_asked_after_signing_in_and_leads_back(owned_site: Site, page: Page, callback_url: str) -> None:
    client = {"client_name": MARKUP, "redirect_uris": [callback_url], "token_endpoint_auth_method": "none"}
    query = {
        "response_type": "code",
        "client_id": post(owned_site, "/oauth/register", client)["client_id"],
        "redirect_uri": callback_url,
        "code_challenge": "c" * 43,
        "code_challenge_method": "S256",
        "state": "a b&c",
    }
    address = f"{owned_site.url}/oauth/authorize?{urlencode(query)}"
    page.context.clear_cookies()
    page.goto(address)
    page.get_by_label("Email").fill(EMAIL)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    for button, field in [("Deny", "error"), ("Allow", "code")]:
        expect(page.get_by_role("heading", level=1)).to_have_text(f"Let {MARKUP} use Tolka for you?")
        expect(page.get_by_text("a program on this computer")).to_contain_text("127.0.0.1")
        press(page, button)
        expect(page.get_by_text("Back in the app")).to_be_visible()
        answer = parse_qs(urlsplit(page.url).query)
        assert answer["state"] == ["a b&c"] and answer.keys() & {"error", "code"} == {field}
        page.goto(address)


def test_the_card_follows_a_batch_from_its_plan_to_its_translation(unstarted_site: Site, page: Page) -> None:
    site = unstarted_site
    site.serve("--no-worker")

    def mcp(method: str, params: object) -> Any:
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return post(site, "/mcp", message, Accept="application/json, text/event-stream")["result"]

    file = {"content": GUIDE, "filename": f"{MARKUP}.md", "target_languages": ["ar"], "glossaries": ["missing"]}
    batch = post(site, "/v1/batches", file)["data"]["id"]
    tool = next(tool for tool in mcp("tools/list", {})["tools"] if tool["name"] == "show_translation")
    html = mcp("resources/read", {"uri": tool["_meta"]["ui"]["resourceUri"]})["contents"][0]["text"]
    page.expose_function("callTool", lambda call: mcp("tools/call", call))
    card = page.frame_locator("iframe")

    def show(batch_id: str) -> None:
        page.goto(Path(__file__).with_name("card_host.html").as_uri())
        call = {"name": "show_translation", "arguments": {"batch_id": batch_id}}
        page.evaluate("values => showCard(...values)", [html, call, "dark"])

    show("unknown")
    expect(card.locator("main")).to_contain_text("There is no batch")
    show(batch)
    expect(card.get_by_role("heading", level=1)).to_have_text(f"{MARKUP}.md")
    expect(card.locator("main")).to_contain_text(
        re.compile("Not included.*missing.*Standard: free.*Read boldthe guide &")
    )
    expect(card.locator("html")).to_have_css("color-scheme", "dark")

    post(site, f"/v1/batches/{batch}/approve", {"expected_plan_revision": 1})
    show(batch)
    expect(card.get_by_role("progressbar")).to_be_visible()
    site.start("worker")
    expect(card.locator("[lang=ar][dir=rtl]").first).to_have_text("«Wélcómé»")
    press(card, "Open in Tolka")
    page.wait_for_function("url => openedLinks.includes(url)", arg=f"{site.url}/batches/{batch}")
    assert int(page.locator("iframe").get_attribute("height")) > 200
