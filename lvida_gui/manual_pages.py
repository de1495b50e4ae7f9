"""The manual's Markdown pages, as the subset of HTML that Qt can show."""

from __future__ import annotations

import html
import itertools
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
READING_ORDER = (
    "tutorial",
    "coming-from",
    "results",
    "window",
    "data",
    "drawing",
    "learning",
    "repair",
    "uncertainty",
    "advice",
    "model-checks",
    "exports",
    "graph-formats",
    "command",
    "library",
    "plots",
    "limits",
    "method",
    "methods",
    "simulation",
    "benchmarks",
    "install",
    "architecture",
)
"""The pages that lead the contents. The others follow by title."""


class Section(NamedTuple):
    """A heading, and the plain text under it."""

    title: str
    level: int
    anchor: str
    text: str


class Page(NamedTuple):
    name: str
    sections: tuple[Section, ...]
    html: str

    @property
    def title(self) -> str:
        return self.sections[0].title if self.sections else self.name


def read_pages(folder: Path) -> dict[str, Page]:
    """Every page by its file's name, in the order of the contents."""
    rank = {f"{stem}.md": place for place, stem in enumerate(READING_ORDER)}
    pages = [parse_page(file.name, file.read_text("utf-8")) for file in folder.glob("*.md")]
    pages.sort(key=lambda page: (rank.get(page.name, len(rank)), page.title))
    return {page.name: page for page in pages}


def parse_page(name: str, markdown: str) -> Page:
    tokens = MARKDOWN.parse(markdown)
    starts = [place for place, token in enumerate(tokens) if token.type == "heading_open"]
    sections = []
    seen: Counter[str] = Counter()
    for start, stop in itertools.pairwise([*starts, len(tokens)]):
        heading = tokens[start + 1]
        title = _plain(heading)
        # GitHub's anchors, so that one link serves there and here.
        slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1
        text = " ".join(map(_plain, tokens[start:stop]))
        sections.append(Section(title, int(tokens[start].tag[1]), anchor, text))
        mark = Token("html_inline", "", 0, content=f'<a name="{anchor}"></a>')
        heading.children = [mark, *(heading.children or ())]
    for place, token in enumerate(tokens):
        if any(child.type == "image" for child in token.children or ()):
            tokens[place - 1].attrSet("class", "picture")  # Qt would add leading in proportion
        elif token.type == "table_open":
            token.attrs.update({"class": "grid", "cellspacing": 0})
        elif token.type in ("fence", "code_block"):
            # Qt pads a table's cell but not a block of code.
            code = f"<pre>{html.escape(token.content.rstrip())}</pre>"
            token.type = "html_block"
            token.content = f'<table width="100%"><tr><td class="code">{code}</td></tr></table>'
    return Page(name, tuple(sections), MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def _plain(token: Token) -> str:
    if token.children:
        return "".join(map(_plain, token.children))
    return " " if token.type == "softbreak" else token.content
