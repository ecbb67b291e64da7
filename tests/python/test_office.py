"""LibreOffice and epubcheck accept pseudo-translated packages. TOLKA names the binary.

The packages are the project's fixtures and, if `../shared/corpus` is there, real files too.
"""

import json
import os
import subprocess
import zipfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

PROJECT = Path(__file__).resolve().parents[2]
FIXTURES = PROJECT / "crates/formats/tests/fixtures"
CORPUS = PROJECT.parent / "shared/corpus"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
# Left alone, LibreOffice trusts the results that a workbook has stored.
ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop><prop oor:name="ODFRecalcMode"><value>0</value></prop>
</item></oor:items>"""


def pack(folder: Path, package: Path) -> Path:
    parts = sorted((part for part in folder.rglob("*") if part.is_file()), key=lambda part: part.name != "mimetype")
    with zipfile.ZipFile(package, "w") as archive:
        for part in parts:
            archive.write(part, part.relative_to(folder))
    return package


def translations(extension: str, folder: Path) -> dict[Path, Path]:
    """Each translated file with its source: all into German, and the fixtures into Arabic too."""
    fixtures = [pack(parts, folder / f"fixture-{parts.name}") for parts in sorted((FIXTURES / extension).iterdir())]
    real = sorted((CORPUS / extension).glob(f"*.{extension}"))
    environment = {**os.environ, "TOLKA_HOME": str(folder / "home")}
    sources = {}
    for language, files in (("de", fixtures + real), ("ar", fixtures)):
        for source in files:
            output = folder / f"{source.stem}-{language}{source.suffix}"
            options = ["--from", "en", "--to", language, "--engine", "pseudo", "-o", output]
            subprocess.run([os.environ["TOLKA"], "translate", source, *options], env=environment, check=True)
            sources[output] = source
    return sources


def convert(files: list[Path], flat_format: str, folder: Path) -> dict[Path, Path]:
    """Has one LibreOffice process open the files, and save each as one XML file."""
    profile = folder / "profile"
    (profile / "user").mkdir(parents=True)
    (profile / "user/registrymodifications.xcu").write_text(ALWAYS_RECALCULATE)
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", flat_format]
    subprocess.run([*command, "--outdir", folder, *files], check=True, capture_output=True, timeout=900)
    converted = {file: folder / f"{file.stem}.{flat_format}" for file in files}
    assert not [file.name for file, flat in converted.items() if not flat.exists()], "LibreOffice cannot open these"
    return converted


def shows_a_translation(flat: Path) -> bool:
    return "«" in flat.read_text(encoding="utf-8")


def formula_results(flat: Path) -> list[str | None]:
    """The number of each formula, in order; none for one that gives text. A text's length is meant to change."""
    cells = ElementTree.parse(flat).iter(f"{TABLE}table-cell")
    formulas = ((cell.get(f"{TABLE}formula"), cell.get(f"{OFFICE}value")) for cell in cells)
    return [value for formula, value in formulas if formula and not formula.startswith("of:=LEN(")]


def epub_errors(book: Path) -> Counter[str]:
    command = ["java", "-XX:TieredStopAtLevel=1", "-jar", "/usr/share/java/epubcheck.jar", book, "--json", "-", "-q"]
    messages = json.loads(subprocess.run(command, capture_output=True, check=False, timeout=300).stdout)["messages"]
    errors: Counter[str] = Counter()
    for message in messages:
        if message["severity"] in ("ERROR", "FATAL"):
            errors[message["ID"]] += len(message["locations"]) + message["additionalLocations"]
    return errors


@pytest.mark.parametrize(
    ("extension", "flat_format"), [("docx", "fodt"), ("odt", "fodt"), ("pptx", "fodp"), ("odp", "fodp")]
)
def test_libreoffice_opens_documents_and_presentations(tmp_path: Path, extension: str, flat_format: str) -> None:
    converted = convert(list(translations(extension, tmp_path)), flat_format, tmp_path / "opened")
    assert not [file.name for file, flat in converted.items() if not shows_a_translation(flat)]


@pytest.mark.parametrize("extension", ["xlsx", "ods"])
def test_workbooks_open_and_recalculate_to_the_same_numbers(tmp_path: Path, extension: str) -> None:
    sources = translations(extension, tmp_path)
    originals = sorted(set(sources.values()))
    converted = convert([*originals, *sources], "fods", tmp_path / "opened")
    # What differs between two openings of the source depends on the clock or on chance.
    again = convert(originals, "fods", tmp_path / "again")
    compared, changed = 0, Counter[str]()
    for output, source in sources.items():
        assert shows_a_translation(converted[output]), output.name
        results = [formula_results(flat) for flat in (converted[source], again[source], converted[output])]
        for before, repeated, after in zip(*results, strict=True):
            if before is not None and before == repeated:
                compared += 1
                changed[output.name] += after != before
    assert compared
    assert not +changed


def test_epubcheck_finds_no_new_errors(tmp_path: Path) -> None:
    sources = translations("epub", tmp_path)
    errors = {output: epub_errors(output) for output in sources}
    new = {output.name: found - epub_errors(sources[output]) for output, found in errors.items() if found}
    assert not {name: found for name, found in new.items() if found}
