"""The programs that really read each format accept what Tolka writes.

Every fixture is pseudo-translated, and so is the corpus if `../shared/corpus` is beside the project.
`TOLKA` names the binary. Needs the Debian packages gettext, qttools5-dev-tools, aapt,
android-framework-res, ffmpeg and default-jdk-headless.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
FIXTURES = PROJECT / "crates/formats/tests/fixtures"
CORPUS = PROJECT.parent / "shared/corpus"
LANGUAGES = ["de", "ru", "pl", "ar", "fr", "ja"]
# Qt has plural rules of its own: one language for each of the others.
QT_LANGUAGES = ["tr", "he", "pt", "pt-PT", "is", "lv", "ga", "gd", "cs", "mk", "lt", "hr", "ro", "sl", "mt", "cy"]
FRAMEWORK = "/usr/share/android-framework-res/framework-res.apk"
MANIFEST = '<manifest package="org.example.kettle"/>'
LIST_PROPERTIES = """
import java.nio.file.*;
import java.util.*;

class ListProperties {
    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            // A bundle is read as UTF-8, or else as Latin-1.
            ResourceBundle bundle = new PropertyResourceBundle(Files.newInputStream(Path.of(path)));
            boolean isTranslated = bundle.keySet().stream().anyMatch(key -> bundle.getString(key).contains("\\u00AB"));
            System.out.println(isTranslated + " " + new TreeSet<>(bundle.keySet()).toString().replaceAll("\\\\R", " "));
        }
    }
}
"""

Translate = Callable[..., dict[str, Path]]


def samples(*folders: str, holding: bytes = b"") -> list[object]:
    paths = [path for root in (FIXTURES, CORPUS) for name in folders for path in sorted((root / name).glob("*"))]
    return [
        pytest.param(path, id=f"{path.parents[1].name}/{path.name}") for path in paths if holding in path.read_bytes()
    ]


def attempt(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=120, check=False)


def run(*command: str | Path) -> str:
    """All that a command prints. It must succeed."""
    done = attempt(*command)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def require_sound(source: Path, *command: str | Path) -> str:
    """Like `run`, but a corpus file that its consumer refuses as it is can show nothing."""
    if source.is_relative_to(CORPUS) and attempt(*command).returncode:
        pytest.skip(f"{command[0]} refuses the untranslated file")
    return run(*command)


@pytest.fixture
def translate(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Translate:
    monkeypatch.setenv("TOLKA_HOME", str(tmp_path / "home"))

    def into(source: Path, languages: Sequence[str] = LANGUAGES) -> dict[str, Path]:
        output = tmp_path / f"{{lang}}{source.suffix}"
        options = ["--engine", "pseudo", "--from", "en", "--to", ",".join(languages)]
        run(os.environ["TOLKA"], "translate", source, *options, "-o", output)
        return {language: tmp_path / f"{language}{source.suffix}" for language in languages}

    return into


@pytest.mark.parametrize("source", samples("po"))
def test_msgfmt(source: Path, translate: Translate, tmp_path: Path) -> None:
    for output in translate(source).values():
        statistics = run("msgfmt", "-c", "--statistics", "-o", tmp_path / "messages.mo", output)
        assert re.search(r"^[1-9]\d* translated message", statistics, re.MULTILINE)


@pytest.mark.parametrize("source", samples("ts"))
def test_lrelease(source: Path, translate: Translate, tmp_path: Path) -> None:
    for output in translate(source).values():
        summary = run("lrelease", output, "-qm", tmp_path / "messages.qm")
        assert re.search(r"Generated [1-9]\d* translation", summary)
        assert "Ignored" not in summary


def test_qt_expects_as_many_plural_forms(translate: Translate, tmp_path: Path) -> None:
    for language, output in translate(FIXTURES / "ts/kettle.ts", LANGUAGES + QT_LANGUAGES).items():
        # Converting pads or cuts each message to the forms that Qt has for the language.
        run("lconvert", output, "-o", tmp_path / "converted.ts")
        counts = [path.read_bytes().count(b"<numerusform") for path in (output, tmp_path / "converted.ts")]
        assert counts[0] == counts[1], language


@pytest.mark.parametrize("compiler", ["aapt", "aapt2"])
@pytest.mark.parametrize("source", samples("xml", holding=b"<resources"))
def test_android_compilers(source: Path, compiler: str, translate: Translate, tmp_path: Path) -> None:
    resources, package, manifest = tmp_path / "res", tmp_path / "app.apk", tmp_path / "AndroidManifest.xml"
    manifest.write_text(MANIFEST)

    def add(path: Path, folder: str) -> None:
        (resources / folder).mkdir(parents=True)
        shutil.copyfile(path, resources / folder / "strings.xml")

    command = {
        "aapt": ["aapt", "package", "-f", "-M", manifest, "-S", resources, "-I", FRAMEWORK, "-F", package],
        "aapt2": ["aapt2", "compile", "--dir", resources, "-o", package],
    }[compiler]
    add(source, "values")
    require_sound(source, *command)
    for language, output in translate(source).items():
        add(output, f"values-{language}")
    run(*command)
    if compiler == "aapt":
        assert "«" in run("aapt", "dump", "--values", "resources", package)


@pytest.mark.parametrize("source", samples("srt", "vtt", "sbv", "ass"))
def test_ffprobe(source: Path, translate: Translate) -> None:
    timings = ["ffprobe", "-v", "error", "-show_entries", "packet=pts,duration:stream=codec_name", "-of", "csv"]
    expected = set(require_sound(source, *timings, source).splitlines())
    if not any(line.startswith("packet") for line in expected):
        pytest.skip("ffprobe finds no cue in the untranslated file")
    for output in translate(source).values():
        # It takes a SubViewer cue that starts with a bracket for a header, so it may find more in the translation.
        assert set(run(*timings, output).splitlines()) >= expected


@pytest.mark.parametrize("source", samples("properties"))
def test_java_properties(source: Path, translate: Translate, tmp_path: Path) -> None:
    program = tmp_path / "ListProperties.java"
    program.write_text(LIST_PROPERTIES)
    original, *translations = run("java", program, source, *translate(source).values()).splitlines()
    keys = original.partition(" ")[2]
    assert translations == [f"true {keys}"] * len(LANGUAGES)
