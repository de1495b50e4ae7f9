"""The graph as an edge list. Typing changes the drawing, and drawing changes the text."""

from __future__ import annotations

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from lvida.data.names import match_columns
from lvida.files.graphs.edge_list import LineError, format_edge_list, parse_edge_list
from lvida.graph.graph import Graph
from lvida.graphics.layout import given
from lvida.study import Study
from lvida_gui.canvas import placement
from lvida_gui.canvas.editor import describe
from lvida_gui.document import Document
from lvida_gui.panes.message_list import MessageList
from lvida_gui.panes.text_editor import NumberedEditor
from lvida_gui.widgets import Banner, label, named, stack, timer

_PAUSE = 500
_EXAMPLE = 'Type or paste edges, one a line: dose --> "blood pressure", or o->, o-o, <->'


def _renaming(study: Study, graph: Graph) -> tuple[str, str] | None:
    """The old and new name, if just one node has given way to another with the same neighbours.

    A name that has its own column in the data is another variable, and must not take over this
    node's column.
    """
    gone = [name for name in study.graph.names if name not in graph]
    come = [name for name in graph.names if name not in study.graph]
    if len(gone) != 1 or len(come) != 1:
        return None
    if study.data and come[0] in match_columns(come, study.data.names):
        return None
    same = set(study.graph.neighbours(gone[0])) == set(graph.neighbours(come[0]))
    return (gone[0], come[0]) if same else None


class TextPane(QWidget):
    """The text takes effect after a pause in typing, once it has no errors."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._base = document.study
        """The study before this spell of typing. A name that is cut and put back loses nothing."""
        self._applying = self._unapplied = self._edited = False
        self._outdated = True
        self.errors: tuple[LineError, ...] = ()
        self.editor = named(NumberedEditor(), "Edge list")
        self.editor.setPlaceholderText(_EXAMPLE)
        self.error_list = MessageList("Errors in the edge list")
        self._faults = QWidget()
        heading = label("Mend these to update the graph:", "error")
        heading.setContentsMargins(10, 4, 4, 4)
        stack(self._faults, heading, self.error_list, grows=self.error_list)
        self._faults.hide()
        self.banner = Banner(closable=True)
        self._pause = timer(self, _PAUSE, self.apply)
        sides = QSplitter(handleWidth=1, childrenCollapsible=False)
        sides.addWidget(self.editor)
        sides.addWidget(self._faults)
        sides.setSizes([5500, 4500])
        stack(self, self.banner, sides, grows=sides)
        self.setFocusProxy(self.editor)
        self.editor.textChanged.connect(self._typed)
        self.editor.paused.connect(self.apply)
        for chosen in (self.error_list.itemClicked, self.error_list.itemActivated):
            chosen.connect(self._go_to_error)
        document.changed.connect(self._follow_study)

    def edit_text(self, text: str) -> None:
        """Put in a text as if it had been typed."""
        self._outdated = False
        self.banner.clear()
        self.editor.setPlainText(text)
        self.apply()

    def apply(self) -> None:
        if not self._unapplied or self._outdated:
            return
        self._pause.stop()
        graph, errors = parse_edge_list(self.editor.document().toRawText().replace("\u2029", "\n"))
        self._show_errors(errors)
        self._unapplied = bool(errors)
        if errors or graph == self._document.study.graph:
            return
        step = "Edit the edge list"
        if names := _renaming(self._base, graph):
            self._base = placement.renamed_in_place(self._base, *names)
            step = f"Rename {describe(names[:1])} to {describe(names[1:])}"
        # Nodes typed earlier in this spell are not in the base, but they keep their places too.
        staying = given(self._document.study.drawing) if self._edited else {}
        staying = {name: at for name, at in staying.items() if name not in self._base.graph}
        self._applying = self._edited = True
        self._document.edit(step, placement.edited(self._base, graph, staying))
        self._applying = False

    def _typed(self) -> None:
        if not self._applying:
            self._unapplied = True
            self._pause.start()

    def _show_errors(self, errors: tuple[LineError, ...]) -> None:
        self.editor.mark_lines(error.line for error in errors)
        self.errors = errors
        self.error_list.show_rows(errors)
        self._faults.setVisible(bool(errors))

    def _go_to_error(self) -> None:
        self.editor.go_to(self.errors[self.error_list.currentRow()].line)

    def _follow_study(self, old: Study, new: Study) -> None:
        if self._applying:
            return
        self._base, self._edited = new, False
        if new.graph != old.graph:
            self._outdated = True
            self._pause.stop()
            if self.isVisible():
                self._write()

    def _write(self) -> None:
        if self._unapplied:
            draft = self.editor.toPlainText()
            restore = {"Restore my text": lambda: self.edit_text(draft)}
            self.banner.say("The graph changed before your text took effect.", "warning", restore)
        bar = self.editor.verticalScrollBar()
        scrolled, self._applying = bar.value(), True
        self.editor.setPlainText(format_edge_list(self._document.study.graph))
        self._applying = self._outdated = self._unapplied = False
        bar.setValue(scrolled)
        self._show_errors(())

    def showEvent(self, event: QShowEvent) -> None:
        if self._outdated:
            self._write()
