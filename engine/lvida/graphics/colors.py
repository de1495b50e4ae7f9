"""The colours of the light and dark themes."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Colors:
    """Colours as `#rrggbb`, which Qt and Matplotlib both take. Hues stay apart for the
    colour-blind, and each is dark or light enough to serve as text on `surface`."""

    dark: bool
    window: str  # bars and the space between panes
    surface: str  # the canvas, tables and text
    raised: str  # alternate rows, headers, the fill of a node
    border: str
    text: str
    muted: str  # secondary text
    faint: str  # disabled text, implied marks
    accent: str
    accent_soft: str  # the background of a selection
    on_accent: str
    treatment: str
    outcome: str
    adjusted: str
    good: str
    warning: str
    warning_soft: str
    error: str
    error_soft: str


LIGHT = Colors(
    dark=False,
    window="#f2f4f7",
    surface="#ffffff",
    raised="#f7f8fa",
    border="#d3d8e0",
    text="#1d2430",
    muted="#5a6575",
    faint="#a3acb9",
    accent="#1f66b8",
    accent_soft="#dbe9fa",
    on_accent="#ffffff",
    treatment="#00795c",
    outcome="#0868ac",
    adjusted="#9a4a9c",
    good="#00795c",
    warning="#9c5f00",
    warning_soft="#fdf3dc",
    error="#bf3416",
    error_soft="#fde9e4",
)
DARK = Colors(
    dark=True,
    window="#23272e",
    surface="#1a1d23",
    raised="#2b3039",
    border="#3e4551",
    text="#e3e7ed",
    muted="#a0a9b7",
    faint="#687282",
    accent="#6aabf2",
    accent_soft="#28425f",
    on_accent="#0f1722",
    treatment="#3fc7a0",
    outcome="#62b6f0",
    adjusted="#d79ad9",
    good="#3fc7a0",
    warning="#edb24a",
    warning_soft="#3d331d",
    error="#ff8a6e",
    error_soft="#452722",
)
