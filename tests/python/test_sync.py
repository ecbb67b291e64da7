"""`tolka sync` on real translated files, under git, and against a server. TOLKA names the binary."""

import difflib
import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path
from urllib.request import Request, urlopen
from xml.etree import ElementTree

import pytest

PAIRS = Path(os.environ.get("TOLKA_SHARED", Path(__file__).parents[3] / "shared")) / "corpus/pairs"
NEW_KEY = {
    ".json": ("{\n", '{\n  "brandNew": "Brand new",\n'),
    ".yml": ("en:\n", "en:\n  brand_new: Brand new\n"),
    ".xml": ("</resources>", '    <string name="brand_new">Brand new</string>\n</resources>'),
    ".pot": ("\n\n#: ", '\n\nmsgid "Brand new"\nmsgstr ""\n\n#: '),
}


class Repository:
    def __init__(self, folder: Path, source: str, target: str, languages: list[str]) -> None:
        self.root = folder / "repository"
        self.root.mkdir()
        self.binary = Path(os.environ["TOLKA"]).resolve()
        self.environment = {"TOLKA_HOME": str(folder / "home")}
        rule = f'[[files]]\nsource = "{source}"\ntarget = "{target}"\n'
        (self.root / "tolka.toml").write_text(f'source = "en"\ntargets = {json.dumps(languages)}\n{rule}')

    def tolka(self, *arguments: str, status: int = 0) -> dict:
        command = [self.binary, *arguments, "--json"]
        done = subprocess.run(command, check=False, cwd=self.root, env=self.environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    def git(self, *arguments: str, status: int = 0) -> None:
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        done = subprocess.run(command, check=False, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr

    def replace(self, name: str, old: str, new: str) -> None:
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new, 1))

    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.root.iterdir() if path.is_file()}


def flatten(value: object, path: tuple = ()) -> dict:
    if not isinstance(value, dict):
        return {path: value}
    return {key: leaf for name, child in value.items() for key, leaf in flatten(child, (*path, name)).items()}


def entries(name: str, data: bytes) -> dict:
    """The translations in a file, as another reader than Tolka's sees them."""
    polib, yaml, text = pytest.importorskip("polib"), pytest.importorskip("yaml"), data.decode()
    if name.endswith(".po"):
        return {(entry.msgctxt, entry.msgid): str(entry) for entry in polib.pofile(text) if entry.translated()}
    if name.endswith(".xml"):
        resources = ElementTree.fromstring(text)
        return {(node.tag, node.get("name")): ElementTree.tostring(node).strip() for node in resources}
    values = flatten(json.loads(text) if name.endswith(".json") else yaml.safe_load(text))
    return {key: value for key, value in values.items() if value not in ("", None)}


def changed_lines(before: bytes, after: bytes) -> tuple[list[str], list[str]]:
    """The lines that went and those that came. The comma that JSON needs between two entries is part of neither."""
    old, new = ([line.rstrip(",") for line in data.decode().split("\n")] for data in (before, after))
    changes = [
        change for change in difflib.SequenceMatcher(None, old, new, False).get_opcodes() if change[0] != "equal"
    ]
    gone = [line for _, start, end, _, _ in changes for line in old[start:end]]
    return gone, [line for _, _, _, start, end in changes for line in new[start:end]]


@pytest.mark.skipif(not PAIRS.is_dir(), reason="the corpus is not here")
@pytest.mark.parametrize("project", ["excalidraw", "feishin", "newpipe", "rails-i18n", "sphinx"])
def test_real_translations_keep_every_byte(project: str, tmp_path: Path) -> None:
    [source] = PAIRS.glob(f"{project}.en.*")
    targets = sorted(set(PAIRS.glob(f"{project}.*")) - {source})
    languages = [target.name.split(".")[1] for target in targets]
    repository = Repository(tmp_path, source.name, f"{project}.{{lang}}{targets[0].suffix}", languages)
    for path in [source, *targets]:
        shutil.copyfile(path, repository.root / path.name)

    original = repository.files()
    repository.tolka("sync", "--engine", "pseudo")
    synced = repository.files()
    for name in (target.name for target in targets):
        assert entries(name, original[name]).items() <= entries(name, synced[name]).items()
        gone, _ = changed_lines(original[name], synced[name])
        assert [line for line in gone if not line.rstrip().endswith(('""', "''", ":"))] == []
    assert repository.tolka("sync", "--dry-run", "--prune")["findings"] == []

    repository.environment["TOLKA_HOME"] = str(tmp_path / "empty")
    assert repository.tolka("sync", "--engine", "none")["batches"] == []
    assert repository.files() == synced
    assert not (tmp_path / "empty").exists()

    repository.replace(source.name, *NEW_KEY[source.suffix])
    assert repository.tolka("sync", "--engine", "pseudo")["translated"] == len(targets)
    for name in (target.name for target in targets):
        gone, come = changed_lines(synced[name], repository.files()[name])
        assert gone == []
        assert all("new" in line.lower() or "néw" in line or not line for line in come)
        assert "".join(come).count("«Bránd néw»") == 1
    gone, come = changed_lines(synced["tolka.lock"], repository.files()["tolka.lock"])
    assert (gone, len(come)) == ([], len(targets))
    assert tomllib.loads(repository.files()["tolka.lock"].decode())["version"] == 1


@pytest.mark.parametrize(("keys", "conflicts"), [(("b2", "x2"), False), (("m2", "m3"), True)])
def test_branches_merge(keys: tuple[str, str], conflicts: bool, tmp_path: Path) -> None:
    repository = Repository(tmp_path, "en.json", "{lang}.json", ["de", "fr"])
    (repository.root / "en.json").write_text(json.dumps({key: f"Word {key}" for key in "abcmnxyz"}, indent=0))
    repository.tolka("sync", "--engine", "pseudo")
    repository.git("init", "-b", "main")
    repository.git("add", ".")
    repository.git("commit", "-m", "Start")
    for key, neighbour in zip(keys, "cy", strict=True):
        repository.git("checkout", "-b", key, "main")
        repository.replace("en.json", f'"{neighbour}"', f'"{key}": "Word {key}",\n"{neighbour}"')
        repository.tolka("sync", "--engine", "pseudo")
        repository.git("commit", "-am", key)
    repository.git("merge", "--no-edit", keys[0], status=int(conflicts))

    merged = repository.files()
    repository.tolka("sync", "--engine", "none")
    assert [name for name, data in repository.files().items() if data != merged[name]] == ["tolka.lock"] * conflicts
    lock = tomllib.loads(repository.files()["tolka.lock"].decode())
    assert all(" engine" in lock["de.json"]["de"][key] for key in keys)
    repository.tolka("check")


def test_a_server_translates_and_an_assistants_batch_is_found_again(site, tmp_path: Path) -> None:
    repository = Repository(tmp_path, "en.json", "{lang}.json", ["de", "fr"])
    repository.environment |= site.remote
    (repository.root / "en.json").write_text('{"tea": "Tea"}')
    assert repository.tolka("sync", "--yes")["files"] == ["de.json", "fr.json"]

    repository.replace("en.json", "}", ', "salt": "Salt"}')
    waiting = ["sync", "--yes", "--engine", "agent"]
    batch = repository.tolka(*waiting, status=4)["batch_id"]
    for language, word in [("de", "Salz"), ("fr", "Sel")]:
        assert repository.tolka(*waiting, status=4)["batch_id"] == batch
        [segment] = call(site, f"batches/{batch}/segments?language={language}")
        call(site, f"batches/{batch}/segments", {"language": language, "translations": {segment["id"]: word}})
    repository.tolka(*waiting)
    assert json.loads(repository.files()["fr.json"]) == {"tea": "«Téá»", "salt": "Sel"}
    assert len(call(site, "batches")) == 2
    assert list(Path(repository.environment["TOLKA_HOME"]).iterdir()) == []


def call(site, path: str, body: dict | None = None):
    headers = {"Authorization": f"Bearer {site.key}", "Content-Type": "application/json"}
    request = Request(f"{site.url}/v1/{path}", body and json.dumps(body).encode(), headers)
    with urlopen(request, timeout=30) as response:
        return json.load(response)["data"]
