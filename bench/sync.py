"""An idle `tolka sync` of 200 files in 20 languages, against `sha256sum` on the same files."""

from __future__ import annotations

import contextlib
import json
import random
from pathlib import Path

from measure import TOLKA, clock, print_header, print_row, succeed

FILES = 200
LANGUAGES = "ar cs da de el es fi fr hu it ja ko nl pl pt ro ru sv tr uk"
WORDS = "account basket change delete export folder guest history invite message order page save share team update"
REPEATS = 15


def write_repository(root: Path, keys: int) -> None:
    chance, words = random.Random(1), WORDS.split()
    (root / "locales/en").mkdir(parents=True)
    for number in range(FILES):
        strings = {f"key{key}": " ".join(chance.choices(words, k=chance.randint(1, 9))) for key in range(keys)}
        (root / f"locales/en/{number}.json").write_text(json.dumps(strings, indent=2))
    rule = '[[files]]\nsource = "locales/en/*.json"\ntarget = "locales/{lang}/{name}.json"\n'
    (root / "tolka.toml").write_text(f'source = "en"\ntargets = {json.dumps(LANGUAGES.split())}\n{rule}')


def main(scratch: Path) -> None:
    print_header("Keys in a file", "First sync, s", "Idle sync, ms", "`sha256sum`, ms", "Ratio", "`check`, ms")
    for keys in (5, 25, 100):
        root = scratch / str(keys)
        write_repository(root, keys)
        with contextlib.chdir(root):
            first = succeed([TOLKA, "sync", "--engine", "pseudo"], {"TOLKA_HOME": str(scratch / "home")})
            files = sorted(Path("locales").glob("*/*.json"))
            idle = min(clock([TOLKA, "sync"])[0] for _ in range(REPEATS))
            hashing = min(clock(["sha256sum", *files])[0] for _ in range(REPEATS))
            checking = clock([TOLKA, "check"])[0]
        times = [f"{1000 * seconds:,.0f}" for seconds in (idle, hashing)]
        print_row(keys, f"{first.seconds:.1f}", *times, f"{idle / hashing:.2f}", f"{1000 * checking:,.0f}")
