"""The maximum-likelihood covariance that all the MAGs of a class share."""

from __future__ import annotations

from lvida.gaussian.likelihood import fit
from lvida.gaussian.sample import Floats
from lvida.graph.conversion import sparsest_member
from lvida.graph.graph import Graph
from lvida.progress import Progress


class SharedFit:
    """A `sample` covariance, or a stack of them, fitted only when and where that is needed."""

    def __init__(self, pag: Graph, sample: Floats, progress: Progress) -> None:
        self._pag, self.sample, self._progress = pag, sample, progress
        self._done: tuple[int, Floats] | None = None

    def covering(self, needed: int) -> Floats:
        """A covariance that is fitted at least among these nodes."""
        if self._done is None or needed & ~self._done[0]:
            mag, names = sparsest_member(self._pag), self._pag.names
            self._done = needed, fit(mag, self.sample, names, needed, self._progress).covariance
        return self._done[1]
