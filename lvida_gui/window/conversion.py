"""Turning a DAG with latent nodes into its MAG or PAG, as one undo step."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from lvida.graph.conversion import to_mag, to_pag
from lvida.graph.graph import Graph
from lvida_gui.canvas.placement import edited
from lvida_gui.dialogs import show_error
from lvida_gui.document import Document
from lvida_gui.widgets import action
from lvida_gui.worker import Worker


class Converter(QObject):
    def __init__(self, window: QWidget, document: Document, worker: Worker) -> None:
        super().__init__(window)
        self._window, self._document, self._worker = window, document, worker
        self.to_mag = action(self, "Convert to &MAG", partial(self._convert, "MAG", to_mag))
        self.to_pag = action(self, "Convert to &PAG", partial(self._convert, "PAG", to_pag))

    def _convert(self, kind: str, function: Callable[[Graph], Graph]) -> None:
        graph = self._document.study.graph

        def take(converted: Graph) -> None:
            study = self._document.study
            if study.graph == graph:  # else the user has gone on drawing
                self._document.edit(f"Convert to {kind}", edited(study, converted))

        refuse = partial(show_error, self._window)
        self._worker.run(f"Finding the {kind}", take, refuse, function, graph)
