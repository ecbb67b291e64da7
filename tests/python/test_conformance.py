"""The MCP conformance scenarios that need no example tools."""

import re

import pytest
from conftest import Site

SCENARIOS = {
    "2026-07-28": "server-stateless http-header-validation caching sep-2164-resource-not-found tools-list "
    "resources-list prompts-list completion-complete dns-rebinding-protection",
    "2025-11-25": "server-initialize ping tools-list resources-list prompts-list completion-complete "
    "dns-rebinding-protection",
}


@pytest.mark.parametrize(
    ("version", "scenario"), [(version, name) for version, names in SCENARIOS.items() for name in names.split()]
)
def test_scenario(site: Site, version: str, scenario: str) -> None:
    baseline = ["--expected-failures", "expected-failures.yml"]
    report = site.node("conformance.js", "--spec-version", version, "--scenario", scenario, *baseline)
    # A scenario that is skipped exits with 0 too.
    assert re.search(r"Passed: [1-9]", report), report
