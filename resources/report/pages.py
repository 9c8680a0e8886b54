"""The report's folder: each page whole in one file, and made again only when what it shows has changed."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock
from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from resources.fs import atomic
from resources.report import formatting

_FILTERS = ("age", "cell", "count_noun", "day", "evidence", "family", "heading", "measure", "moment", "percent", "when")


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
        self.refresh_each(name, dict.fromkeys(paths), content, lambda _: write())

    def refresh_each(
        self, name: str, contents: Mapping[str, object], shared: object, write: Callable[[list[str]], object]
    ) -> None:
        """Call `write` with those of these pages that are missing, or were made by other code or from other content.

        Args:
            contents: What each page alone shows, by its path.
            shared: What all of them rest on.
        """
        common = _digest(repr((_source_digests(), shared)))
        keys = {path: _digest(f"{common} {path} {content!r}") for path, content in contents.items()}
        key_file = self.root / ".stamps" / name
        stored = set(key_file.read_text("utf-8").split()) if key_file.exists() else set()
        if stale := [path for path, key in keys.items() if key not in stored or not (self.root / path).exists()]:
            atomic.remove(key_file)
            write(stale)
            atomic.write_text(key_file, "\n".join(keys.values()), durable=False)

    def keep_only(self, folder: str, paths: list[str]) -> None:
        """Remove every other page under a folder."""
        for page in set((self.root / folder).rglob("*.html")) - {self.root / path for path in paths}:
            atomic.remove(page)


def render(template: str, **values: object) -> Markup:
    """A template filled in, with every value escaped."""
    return Markup(_templates().get_template(template).render(**values))


def equipment_path(family: str, equipment_id: str) -> str:
    """A path that is safe on any system; the digest tells apart names that differ only in case or signs."""
    slug = re.sub(r"[^a-z0-9]+", "-", equipment_id.lower())[:40].strip("-") or "unit"
    return f"equipment/{family}/{slug}-{_digest(equipment_id)[:10]}.html"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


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
    templates.filters |= {name: getattr(formatting, name) for name in _FILTERS}
    templates.tests["missing"] = formatting.is_missing
    return templates


@cache
def _source_digests() -> list[bytes]:
    sources = (path for path in Path(__file__).parent.rglob("*.*") if path.suffix != ".pyc")
    return [hashlib.sha256(path.read_bytes()).digest() for path in sorted(sources)]
