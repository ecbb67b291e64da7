"""Time and memory at ten times the input, and the time to refuse input past the limits."""

from __future__ import annotations

import zipfile
from collections.abc import Callable
from pathlib import Path

from measure import ROUND_TRIP, TOLKA, print_header, print_row, run, succeed

ENTRIES = 10_000
REPEATS = 3
TEXT = "Pour the water over tea number # and wait."
XLIFF = '<xliff version="1.2"><file source-language="en" original="a" datatype="plaintext"><body>\n'
PLURAL = (
    "<key>k#</key><dict><key>NSStringLocalizedFormatKey</key><string>%#@n@</string><key>n</key><dict>"
    "<key>NSStringFormatSpecTypeKey</key><string>NSStringPluralRuleType</string>"
    "<key>one</key><string>One cup</string><key>other</key><string>%d cups</string></dict></dict>\n"
).replace("%#@", "%\0@")
ASS = "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
# What comes before the entries, one entry with # for its number, and what comes after.
TEXT_FORMATS = {
    "txt": ("", f"{TEXT}\n\n", ""),
    "md": ("", f"{TEXT} See **this** [page](a.md).\n\n", ""),
    "mdx": ("", f"<Note>{TEXT}</Note>\n\n", ""),
    "html": ("<html><body>\n", f"<p>{TEXT} <b>Now</b></p>\n", "</body></html>"),
    "json": ("{\n", f'"k#": "{TEXT}",\n', '"z": "End"}'),
    "arb": ("{\n", f'"k#": "{TEXT}", "@k#": {{"description": "A step"}},\n', '"z": "End"}'),
    "yaml": ("en:\n", f"  k#: {TEXT}\n", ""),
    "toml": ("", f'k# = "{TEXT}"\n', ""),
    "po": ("", f'msgid "{TEXT}"\nmsgstr ""\n\n', ""),
    "xcstrings": ('{"sourceLanguage": "en", "strings": {\n', f'"{TEXT}": {{}},\n', '"End": {}}, "version": "1.0"}'),
    "strings": ("", f'"k#" = "{TEXT}";\n', ""),
    "stringsdict": ("<plist><dict>\n", PLURAL, "</dict></plist>"),
    "properties": ("", f"k#={TEXT}\n", ""),
    "ftl": ("", f"k# = {TEXT}\n", ""),
    "xliff": (XLIFF, f'<trans-unit id="#"><source>{TEXT}</source></trans-unit>\n', "</body></file></xliff>"),
    "ts": ("<TS><context><name>A</name>\n", f"<message><source>{TEXT}</source></message>\n", "</context></TS>"),
    "xml": ("<resources>\n", f'<string name="k#">{TEXT}</string>\n', "</resources>"),
    "resx": ("<root>\n", f'<data name="k#"><value>{TEXT}</value></data>\n', "</root>"),
    "srt": ("", f"#\n00:00:01,000 --> 00:00:02,000\n{TEXT}\n\n", ""),
    "vtt": ("WEBVTT\n\n", f"00:01.000 --> 00:02.000\n{TEXT}\n\n", ""),
    "sbv": ("", f"0:00:01.000,0:00:02.000\n{TEXT}\n\n", ""),
    "ass": (ASS, f"Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{TEXT}\n", ""),
    "ttml": ("<tt><body><div>\n", f'<p begin="#s" end="#.5s">{TEXT}</p>\n', "</div></body></tt>"),
    "csv": ("id,description\n", f"#,{TEXT}\n", ""),
}


def write_text(path: Path, entries: int) -> None:
    head, entry, tail = TEXT_FORMATS[path.suffix[1:]]
    body = "".join(entry.replace("#", str(number)) for number in range(1, entries + 1))
    path.write_text(head + body.replace("\0", "#") + tail)


def write_workbook(path: Path, entries: int) -> None:
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    sheet.append(["id", "description", "price"])
    for number in range(entries):
        sheet.append([number, TEXT.replace("#", str(number)), number / 4])
    workbook.save(path)


def write_document(path: Path, entries: int) -> None:
    import docx

    document = docx.Document()
    last = document.add_paragraph()
    for number in range(entries):
        last.insert_paragraph_before(TEXT.replace("#", str(number))).add_run(" Now").bold = True
    document.save(str(path))


def growth(scratch: Path) -> None:
    writers: dict[str, Callable[[Path, int], None]] = dict.fromkeys(TEXT_FORMATS, write_text)
    print_header("Format", f"{10 * ENTRIES:,} entries: ms", "MB", "Times the time of a tenth", "Times the memory")
    for extension, write in {**writers, "xlsx": write_workbook, "docx": write_document}.items():
        path, results = scratch / f"large.{extension}", []
        for entries in (ENTRIES, 10 * ENTRIES):
            write(path, entries)
            runs = [succeed([ROUND_TRIP, path, scratch / "output"]) for _ in range(REPEATS)]
            results.append((min(float(result.output) for result in runs), runs[0].megabytes))
        (small_time, small_memory), (time, memory) = results
        ratios = [f"{ratio:.1f}" for ratio in (time / small_time, memory / small_memory)]
        print_row(extension, f"{1000 * time:,.0f}", f"{memory:.0f}", *ratios)


def refusals(scratch: Path) -> None:
    (scratch / "over 64 MiB.txt").write_text("word " * 14_000_000)
    (scratch / "nested 100,000 deep.json").write_text("[" * 100_000 + "]" * 100_000)
    (scratch / "nested 100,000 deep.xml").write_text("<a>" * 100_000 + "</a>" * 100_000)
    write_text(scratch / "1,000,001 segments.properties", 1_000_001)
    with (
        zipfile.ZipFile(scratch / "2 GiB unpacked.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.txt", "w", force_zip64=True) as member,
    ):
        for _ in range(2048):
            member.write(b"a" * 2**20)
    print_header("Refused input", "ms", "MB")
    for path in sorted(scratch.glob("* *")):
        result = run([TOLKA, "extract", path, "--to", "de", "--json"])
        if "too_large" not in result.output:
            raise SystemExit(f"{path.name} was not refused as too_large")
        print_row(path.name, f"{1000 * result.seconds:.0f}", f"{result.megabytes:.0f}")


def main(scratch: Path) -> None:
    growth(scratch)
    refusals(scratch)
