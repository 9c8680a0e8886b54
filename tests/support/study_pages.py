"""Holds a study's page, as rendered, to the paper's printed values and to the lake."""

from importlib import import_module

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from resources.home import Home


def sections(folder, family):
    """The page's tables and figures, by asset name."""
    page = BeautifulSoup((folder / "reports" / "studies" / f"{family}.html").read_text(), "html.parser")
    return {section["id"]: section for section in page.select("section")}


def number(text):
    return float(text.replace(",", "").replace("·10⁻³", "e-3"))


def assert_page_is_true(folder, family):
    """Each shaded number is the lake's, unrounded and as printed; none is left out; each table names its origin."""
    printed, lake = import_module(f"models.{family}.paper_values").PRINTED, Home(folder).lake
    for name, section in sections(folder, family).items():
        rows = lake.read(f"{family}/{name}")
        key = int(name[6:8]) if name.startswith("table") else name.removeprefix("study_")
        beside = [cell.text for cell in section.select(":scope > .table td.published.number") if cell.text]
        stored = rows.filter(regex="^published_").select_dtypes("number").astype(float).stack().dropna()
        assert sorted(map(number, beside)) == pytest.approx(sorted(stored), rel=1e-9), name
        if key in printed:
            in_sight = {cell.text for cell in section.select(":scope > .table td.published, details[open] td")}
            assert {text for _, text in printed[key].numbers()} <= in_sight, name
        origins = [label["class"][1].removeprefix("from-") for label in section.select(".origin")]
        is_settings = (family, key) == ("bushing", 2)
        assert origins == ([] if is_settings else sorted(set(rows.get("data_origin", pd.Series())))), name
        assert "`" not in section.text, name
