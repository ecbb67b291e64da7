"""Translated PDFs, as PDFium, Poppler and qpdf see them. TOLKA names the binary.

The documents are printed from `pdf/*.html` and the formats' fixtures and, if `../shared/corpus` is there, taken from
it. Needs the Debian packages chromium, libreoffice-writer, libreoffice-impress, poppler-utils, qpdf, fonts-liberation,
fonts-noto-core and fonts-noto-cjk.
"""

import json
import os
import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pypdfium2
import pypdfium2.raw as pdfium
import pytest
from PIL import Image, ImageChops, ImageDraw
from test_office import CORPUS, FIXTURES, pack

PAGES = Path(__file__).parent / "pdf"
LEAFLET = FIXTURES / "pdf/leaflet.pdf"
OWN = ["leaflet", "report", "manual", "writer", "impress", "rotated", "in-forms", "restricted-40", "restricted-256"]
REAL = {path.stem: path for path in sorted((CORPUS / "pdf").glob("*.pdf"))}
CODE = re.compile(r"(<[^<>]*>|&\w+;)")
ACCENTED = str.maketrans("aeiou", "áéíóú")
SCALE = 1.5

Box = tuple[float, float, float, float]


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tolka(home: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command, environment = [os.environ["TOLKA"], *arguments], {**os.environ, "TOLKA_HOME": str(home)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)


@pytest.fixture(scope="module")
def documents(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    folder = tmp_path_factory.mktemp("documents")
    made = {name: folder / f"{name}.pdf" for name in OWN}
    shutil.copy(LEAFLET, made["leaflet"])
    browser = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={folder}/browser", "--no-pdf-header-footer"]
    for name in ("report", "manual"):
        run(*browser, "--generate-pdf-document-outline", f"--print-to-pdf={made[name]}", PAGES / f"{name}.html")
    kinds = {"writer": "docx", "impress": "pptx"}
    packages = [pack(min((FIXTURES / kind).iterdir()), folder / f"{name}.{kind}") for name, kind in kinds.items()]
    office = ["soffice", f"-env:UserInstallation={(folder / 'office').as_uri()}", "--headless"]
    run(*office, "--convert-to", "pdf", "--outdir", folder, *packages)
    run("qpdf", made["report"], "--rotate=90", "--flatten-rotation", made["rotated"])
    blank = pypdfium2.PdfDocument.new()
    for _ in range(2):
        blank.new_page(595, 842)
    blank.save(folder / "blank.pdf")
    run("qpdf", folder / "blank.pdf", "--overlay", made["report"], "--repeat=1", "--", made["in-forms"])
    for bits, limit in [("40", "--print=n"), ("256", "--print=none")]:
        encryption = ["--allow-weak-crypto", "--encrypt", "", "owner", bits, limit, "--"]
        run("qpdf", *encryption, made["report"], made[f"restricted-{bits}"])
    return made | REAL


def translate(source: Path, folder: Path, language: str, translator: Callable[[str], str]) -> tuple[Path, list[str]]:
    """The translated file, and the translations of its paragraphs."""
    languages, result = ["--from", "en", "--to", language], folder / f"{language}.pdf"
    segments = json.loads(tolka(folder, "extract", source, *languages).stdout)["segments"]
    targets = {segment["id"]: translator(segment["text"]) for segment in segments}
    (folder / "targets.json").write_text(json.dumps(targets))
    merged = tolka(folder, "merge", source, folder / "targets.json", *languages, "-o", result)
    assert merged.returncode == 0, merged.stderr
    return result, [targets[segment["id"]] for segment in segments if segment["location"].startswith("page")]


def lengthened(text: str) -> str:
    """With accents, and 30% longer: letters are doubled to make up for the characters so far."""
    pieces, owed = [], 0
    for index, part in enumerate(CODE.split(text)):
        for character in [part] if index % 2 else part.translate(ACCENTED):
            owed += 0 if index % 2 else 3
            is_doubled = owed >= 10 and character.isalpha()
            owed -= 10 * is_doubled
            pieces.append(character * (1 + is_doubled))
    return "".join(pieces)


def glyphs(page: pypdfium2.PdfPage) -> list[tuple[str, Box, bool]]:
    """Each character that leaves ink, its box, and whether it runs along or across the page."""
    text, found = page.get_textpage(), []
    for index in range(text.count_chars()):
        character, box = chr(pdfium.FPDFText_GetUnicode(text, index)), text.get_charbox(index)
        quarters = pdfium.FPDFText_GetCharAngle(text, index) / 1.570796
        if not character.isspace() and box[0] < box[2]:
            found.append((character, box, abs(quarters - round(quarters)) < 0.2))
    return found


def collisions(page: pypdfium2.PdfPage) -> set[int]:
    """The heights, in steps of 10 points, at which a letter or digit lies on another. A watermark may."""
    cells: dict[tuple[int, int], list[tuple[int, Box]]] = {}
    found = set()
    for index, (character, box, is_upright) in enumerate(glyphs(page)):
        if not (character.isalnum() and is_upright):
            continue
        columns, rows = (range(int(box[axis] // 10), int(box[axis + 2] // 10) + 1) for axis in (0, 1))
        for cell in [cells.setdefault((column, row), []) for column in columns for row in rows]:
            for other_index, other in cell:
                shared = [min(box[axis + 2], other[axis + 2]) - max(box[axis], other[axis]) for axis in (0, 1)]
                if index - other_index > 3 and min(shared) > 0.5:
                    found.add(int(max(box[1], other[1]) // 10))
            cell.append((index, box))
    return found


def outside(page: pypdfium2.PdfPage) -> int:
    left, bottom, right, top = page.get_bbox()
    return sum(box[0] < left or box[1] < bottom or box[2] > right or box[3] > top for _, box, _ in glyphs(page))


def changed_outside_text(before: pypdfium2.PdfPage, after: pypdfium2.PdfPage) -> Box | None:
    """Where the pictures of two pages differ, other than at their lines of text and the borders of links."""
    pictures = [page.render(scale=SCALE, draw_annots=False).to_pil().convert("L") for page in (before, after)]
    difference = ImageChops.difference(*pictures).point(lambda level: 255 * (level > 8))
    pen, (left, _, _, top) = ImageDraw.Draw(difference), before.get_bbox()
    for text in (before.get_textpage(), after.get_textpage()):
        for x0, y0, x1, y1 in (text.get_charbox(index, loose=True) for index in range(text.count_chars())):
            margin = min(0.3 * (y1 - y0), 3) + 1
            corners = [x0 - left - margin, top - y1 - margin, x1 - left + margin, top - y0 + margin]
            pen.rectangle([SCALE * corner for corner in corners], fill=0)
    return difference.getbbox()


def letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalpha, unicodedata.normalize("NFKC", text)))


def pdfium_text(path: Path) -> str:
    return " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))


def annotations(path: Path) -> list[int]:
    return [pdfium.FPDFPage_GetAnnotCount(page) for page in pypdfium2.PdfDocument(path)]


@pytest.mark.parametrize("name", [*OWN, *REAL])
def test_the_layout_survives_longer_text(name: str, documents: dict[str, Path], tmp_path: Path) -> None:
    source = documents[name]
    result, targets = translate(source, tmp_path, "de", lengthened)
    run("qpdf", "--check", result)
    assert run("qpdf", "--show-encryption", result) == run("qpdf", "--show-encryption", source)
    assert annotations(result) == annotations(source)

    written = letters(CODE.sub("", " ".join(targets)))
    assert written
    for text in (pdfium_text(result), run("pdftotext", result, "-")):
        assert (written - letters(text)).total() <= 0.002 * written.total()
    longest = max(re.findall(r"[^\W\d]+", CODE.sub(" ", max(targets, key=len))), key=len)
    assert any(page.get_textpage().search(longest).get_next() for page in pypdfium2.PdfDocument(result))

    pages = zip(pypdfium2.PdfDocument(source), pypdfium2.PdfDocument(result), strict=True)
    for number, (before, after) in enumerate(pages, 1):
        assert changed_outside_text(before, after) is None, f"page {number}"
        assert collisions(after) <= collisions(before), f"page {number}"
        assert outside(after) <= outside(before), f"page {number}"


def test_the_source_text_is_gone_from_the_file(documents: dict[str, Path], tmp_path: Path) -> None:
    result, _ = translate(documents["leaflet"], tmp_path, "de", lengthened)
    run("qpdf", "--qdf", "--preserve-unreferenced", result, tmp_path / "plain.pdf")
    assert not re.search(rb"Making|recycled|begin\)", (tmp_path / "plain.pdf").read_bytes())
    assert [mark.get_title() for mark in pypdfium2.PdfDocument(result).get_toc()] == [lengthened("How to begin")]


@pytest.mark.parametrize(
    ("language", "target"),
    [
        ("fa", "باز ۲۴ ساعته"),
        ("ar", "نفتح على مدار الأسبوع"),
        ("he", "פתוח כל היום"),
        ("ja", "24時間営業"),
        ("hi", "चौबीस घंटे खुला"),
    ],
)
def test_other_scripts_are_shaped_and_can_be_copied(language: str, target: str, tmp_path: Path) -> None:
    result, _ = translate(LEAFLET, tmp_path, language, lambda text: target if text == "Making tea" else text)
    run("qpdf", "--check", result)
    assert " no " not in "".join(line for line in run("pdffonts", result).splitlines() if "Noto" in line)
    for text in (pdfium_text(result), run("pdftotext", result, "-")):
        assert all(word in text for word in re.findall(r"[^\s\d]+", target))
    boxes = {character: box for character, box, _ in reversed(glyphs(pypdfium2.PdfDocument(result)[0]))}
    assert (boxes[target[0]][0] > boxes[target[-1]][0]) == (language in ("fa", "ar", "he"))


def test_persian_letters_are_joined(tmp_path: Path) -> None:
    result, _ = translate(LEAFLET, tmp_path, "fa", lambda text: "باز ب" if text == "Making tea" else text)
    page = pypdfium2.PdfDocument(result)[0]
    joined, isolated = sorted((box for character, box, _ in glyphs(page) if character == "ب"), reverse=True)
    assert joined[2] - joined[0] < 0.7 * (isolated[2] - isolated[0])


def test_a_word_in_a_tight_box_shrinks_only_to_the_floor(documents: dict[str, Path], tmp_path: Path) -> None:
    long = "Сохранить все изменения и закрыть это окно"
    result, _ = translate(documents["manual"], tmp_path, "ru", lambda text: long if text == "Save" else text)

    def size(path: Path, word: str) -> float:
        text = pypdfium2.PdfDocument(path)[0].get_textpage()
        index, matrix = text.search(word, match_case=True).get_next()[0], pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(text, index, matrix)
        return pdfium.FPDFText_GetFontSize(text, index) * abs(matrix.d)

    assert size(result, "С") == pytest.approx(0.6 * size(documents["manual"], "Save"), rel=0.01)


def test_a_password_is_asked_to_be_removed(tmp_path: Path) -> None:
    run("qpdf", "--encrypt", "secret", "owner", "256", "--", LEAFLET, tmp_path / "locked.pdf")
    refusal = tolka(tmp_path, "translate", tmp_path / "locked.pdf", "--to", "de", "--engine", "pseudo")
    assert refusal.returncode and "needs a password" in refusal.stderr


def test_the_plan_names_a_scanned_page(tmp_path: Path) -> None:
    Image.new("L", (400, 300), 240).save(tmp_path / "scan.pdf")
    run("qpdf", "--empty", "--pages", LEAFLET, tmp_path / "scan.pdf", "--", tmp_path / "mixed.pdf")
    plan = tolka(tmp_path, "translate", tmp_path / "mixed.pdf", "--to", "de", "--engine", "pseudo", "--dry-run")
    assert "page 2 is scanned" in plan.stdout + plan.stderr


def test_fonts_come_from_the_configured_folder(tmp_path: Path) -> None:
    (tmp_path / "config.toml").write_text('[fonts]\nfolders = ["fonts"]\nsystem = false\n')
    command = ["translate", LEAFLET, "--to", "he", "--engine", "pseudo", "-o", tmp_path / "he.pdf"]
    refusal = tolka(tmp_path, *command)
    assert refusal.returncode and "fonts-noto-core" in refusal.stderr
    (tmp_path / "fonts").mkdir()
    shutil.copy(run("fc-match", "--format=%{file}", "Noto Sans Hebrew"), tmp_path / "fonts")
    assert tolka(tmp_path, *command).returncode == 0
