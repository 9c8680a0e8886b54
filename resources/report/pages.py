"""The report's folder: each page whole in one file, and made again only when what it shows has changed."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from resources.fs import atomic
from resources.report import formatting


@dataclass(frozen=True)
class Pages:
    """The pages under one folder, by their paths within it."""

    root: Path

    def lock(self) -> BaseFileLock:
        """Held while writing, so that two runs do not leave a mixture of their pages."""
        return FileLock(self.root / ".stamps" / "lock")

    def write(self, path: str, template: str, **values: object) -> Path:
        """Render one page."""
        atomic.write_text(self.root / path, render(template, root="../" * path.count("/"), **values), durable=False)
        return self.root / path

    def refresh(self, name: str, paths: list[str], content: object, write: Callable[[], object]) -> None:
        """Call `write`, unless the pages of this `name` exist and were made by this code from the same `content`."""
        cache_key = hashlib.sha256(repr((_source_digests(), content)).encode()).hexdigest()
        key_file = self.root / ".stamps" / name
        if not (
            key_file.exists()
            and key_file.read_text() == cache_key
            and all((self.root / path).exists() for path in paths)
        ):
            key_file.unlink(missing_ok=True)
            write()
            atomic.write_text(key_file, cache_key, durable=False)

    def keep_only(self, folder: str, paths: list[str]) -> None:
        """Remove every other page under a folder."""
        for page in set((self.root / folder).rglob("*.html")) - {self.root / path for path in paths}:
            page.unlink()


def render(template: str, **values: object) -> Markup:
    """A template filled in, with every value escaped."""
    return Markup(_templates().get_template(template).render(**values))


def equipment_path(family: str, equipment_id: str) -> str:
    """A path that is safe on any system; the digest tells apart names that differ only in case or signs."""
    slug = re.sub(r"[^a-z0-9]+", "-", equipment_id.lower())[:40].strip("-") or "unit"
    return f"equipment/{family}/{slug}-{hashlib.sha256(equipment_id.encode()).hexdigest()[:10]}.html"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("resources.report"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    templates.filters["markdown"] = lambda text: Markup(markdown.render(text))
    for formatter in (
        formatting.age,
        formatting.cell,
        formatting.count_noun,
        formatting.family,
        formatting.heading,
        formatting.moment,
    ):
        templates.filters[formatter.__name__] = formatter
    templates.tests["missing"] = formatting.is_missing
    return templates


@cache
def _source_digests() -> list[bytes]:
    sources = (path for path in Path(__file__).parent.rglob("*.*") if path.suffix != ".pyc")
    return [hashlib.sha256(path.read_bytes()).digest() for path in sorted(sources)]
