"""Names as plain text in any script, and their widths."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import rcParams
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font
from matplotlib.textpath import text_to_path

from lvida.graphics.text import Ruler

_BORROWED: dict[FontEntry, None] = {}
"""The fonts that have lent a letter. They are tried first, so that a script keeps to one."""


def plain(text: str) -> dict[str, Any]:
    """Properties that keep a text from being read as TeX, with fonts for all of its letters."""
    families: list[str] = rcParams["font.family"]
    if not text.isascii():
        usual = findfont(FontProperties())
        others = {_family_with(letter, usual) for letter in set(text)}
        families = [*families, *sorted(filter(None, others))]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


@cache
def _family_with(letter: str, usual: str) -> str | None:
    """An installed font for a letter that the usual one lacks. Matplotlib looks for none."""
    if _has(usual, letter):
        return None
    fonts = sorted(
        fontManager.ttflist, key=lambda f: (f.weight != 400, "Sans" not in f.name, f.name)
    )
    for font in (*_BORROWED, *fonts):
        if not font.name.startswith("Last Resort") and _has(font.fname, letter):
            _BORROWED[font] = None
            return font.name
    return None


def _has(path: str, letter: str) -> bool:
    with suppress(OSError, RuntimeError):  # the font was removed after Matplotlib listed it
        return bool(get_font(path).get_char_index(ord(letter)))
    return False


@cache
def ruler_for(usual: str) -> Ruler:
    """Widths in the unit of the size, for as long as `usual` is the file of the usual font."""

    def width(text: str, size: float) -> float:
        font = FontProperties(family=plain(text)["fontfamily"], size=size)
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

    return Ruler(width)
