"""The tree stays readable, and the manual points at files that exist."""

import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ["assets", "data_contracts", "models", "pipelines", "resources"]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*/study/*.md")]


def test_no_source_folder_holds_more_than_15_files():
    files = [path for package in PACKAGES for path in (ROOT / package).rglob("*") if path.is_file()]
    counts = Counter(path.parent for path in files if path.parent.name != "__pycache__")
    assert {folder: count for folder, count in counts.items() if count > 15} == {}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_and_module_that_a_page_names_exists(page):
    text = page.read_text(encoding="utf-8")
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    modules = [
        f"/{path.relative_to(ROOT).as_posix()}"
        for top in (*PACKAGES, "benchmarks", "tests")
        for path in (ROOT / top).rglob("*.py")
    ]
    named = re.findall(r"`([a-z0-9_/]+\.py)\b", text)
    assert [name for name in named if not any(module.endswith(f"/{name}") for module in modules)] == []
