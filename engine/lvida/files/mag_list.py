"""Writing a list of MAGs."""

from __future__ import annotations

from collections.abc import Iterator

from lvida.equivalence.listing import MagList
from lvida.errors import LimitError
from lvida.files.disk import PathLike, checked_suffix, write_text
from lvida.files.graphs.formats import format_graph
from lvida.files.results.writing import write_sheet
from lvida.graph.graph import Graph
from lvida.progress import Progress, silent
from lvida.results.sheets import Sheet

SUFFIXES = (".csv", ".txt")
MAX_EDGES = 50_000_000
"""The most edges in all the graphs of one file."""


def with_edges(mags: MagList, progress: Progress = silent) -> Iterator[tuple[Graph, list[str]]]:
    """Each MAG with its edges, such as `a --> b`. A pair keeps its place and its direction."""
    graph, pairs = mags.graph, list(mags.graph.pairs())
    total = mags.count
    if total * len(pairs) > MAX_EDGES:
        raise LimitError(
            f"{total:,} graphs of {len(pairs):,} edges pass the limit of {MAX_EDGES:,} edges in "
            "one list. List only the first few."
        )
    texts = [
        (a, b, [f"{graph.names[a]} {token} {graph.names[b]}" for token in ("<->", "-->", "<--")])
        for a, b in pairs
    ]
    for done, mag in enumerate(mags):
        if not done & 31:
            progress(f"Listing {mags.member}s", done / total)
        tails = mag.tails
        yield mag, [own[tails[a] >> b & 1 | (tails[b] >> a & 1) << 1] for a, b, own in texts]


def write_mags(mags: MagList, path: PathLike, progress: Progress = silent) -> None:
    """Write a .csv with a row of edges for each MAG, or a .txt of Tetrad graphs, one by one.

    Parameters
    ----------
    mags : MagList
    path : str or Path
    progress : callable, optional

    Returns
    -------
    None

    Examples
    --------
    >>> lvida.write_mags(lvida.MagList(graph), "mags.csv")
    """
    suffix, listed = checked_suffix(path, SUFFIXES), with_edges(mags, progress)
    if suffix == ".csv":
        header = [f"edge_{number}" for number in range(1, len(mags.graph.edges) + 1)]
        rows = ([str(number), *edges] for number, (_, edges) in enumerate(listed, 1))
        write_sheet(Sheet([mags.member.lower(), *header], rows), path, mags.graph.names)
    else:
        write_text((format_graph(mag) + "\n" for mag, _ in listed), path)
