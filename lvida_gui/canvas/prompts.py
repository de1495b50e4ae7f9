"""The commands that need a name or a place: add, rename, find, join and paste."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QGuiApplication

from lvida.data.names import match_columns
from lvida.errors import InputError
from lvida.graphics.geometry import Box, bounds, whole
from lvida.graphics.layout import GAP
from lvida.phrases import counted
from lvida_gui.canvas.clipboard import _copied, _copy
from lvida_gui.canvas.editor import Editor, describe
from lvida_gui.canvas.fields import Field, matching
from lvida_gui.canvas.labels import label
from lvida_gui.canvas.painting import qrect
from lvida_gui.canvas.selection import Parts
from lvida_gui.canvas.view import View


class Prompts(QObject):
    foreign_paste = Signal(str)

    def __init__(self, view: View, editor: Editor) -> None:
        super().__init__(view)
        self._view, self._editor, self._scene = view, editor, view.stage
        self._selection, self._grid = view.stage.selection, view.stage.sketch.grid
        self._naming_at = 0j
        self.name_field = Field(view, "Name of the node", accept_on_leaving=True)
        self.name_field.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.name_field.textChanged.connect(self._place_fields)
        self.find_field = Field(view, "Find a node", accept_on_leaving=False)
        self.find_field.textEdited.connect(self._preview_matches)
        self._finding = False
        for field in (self.name_field, self.find_field):
            field.refused.connect(editor.message)
        view.moved.connect(self._place_fields)
        view.naming_asked.connect(self._name)

    def dismiss(self) -> None:
        self.name_field.dismiss()
        self.find_field.dismiss()

    def _place_fields(self) -> None:
        field, area = self.name_field, QRectF(self._view.rect())
        width = min(
            max(field.fontMetrics().horizontalAdvance(field.text()) + 40, 120), area.width()
        )
        frame = QRectF(0, 0, width, field.sizeHint().height() + 4)
        frame.moveCenter(self._view.from_scene(self._naming_at))
        frame.moveLeft(min(max(frame.left(), 0), area.width() - width))
        field.setGeometry(frame.toRect())
        height = self.find_field.sizeHint().height() + 4
        self.find_field.setGeometry(self._view.width() - 250, self._view.covered + 10, 240, height)

    def _ask_name(self, text: str, place: complex, accept: Callable[[str], None]) -> None:
        study = self._editor.study
        columns = study.data.names if study.data else ()
        used = set(match_columns(study.variables, columns, study.preparation).values())
        self._naming_at = place
        self._view.leave_pointer()
        unused = [column for column in columns if column not in used and column not in study.graph]
        self.name_field.ask(text, unused, accept)
        self._place_fields()

    def _name(self, name: str | None, place: complex) -> None:
        if name is None:
            self.add_node(place)
        else:
            self._selection.select(Parts((name,)))
            self.rename()

    def rename(self) -> None:
        name = (self._selection.parts.nodes or self._selection.pointed.nodes)[-1]
        self._view.reveal([name])
        self._ask_name(name, self._scene.places[name], partial(self._editor.rename, name))

    def add_node(self, place: complex | None = None, cause: str | None = None) -> None:
        """Ask for a name, and only then add the node, so that Esc leaves nothing behind."""
        view, name = self._view, self._editor.unused_name()
        gap = GAP * 0.25
        if place is None and view.pointer is not None and cause is None:
            place = view.pointer
        elif place is None:
            anchor, gap = view.navigator.anchor(), GAP * 1.2
            place = view.to_scene(view.middle) if anchor is None else anchor + 100j
        wanted = place

        def spot(name: str) -> complex:
            return whole(self._grid.free_spot(label(name).box.at(wanted), gap).centre)

        def add(name: str) -> None:
            self._editor.add_node(name, spot(name), cause)
            view.reveal([name])

        half = label(name).box.half
        view.reveal_frame(qrect(spot(name) - half, spot(name) + half))
        view.hold()
        self._ask_name(name, spot(name), add)

    def add_effect(self) -> None:
        self.add_node(cause=self._selection.parts.nodes[-1])

    def _choose(self, prompt: str, accept: Callable[[str], None]) -> None:
        names = self._scene.picture.graph.names

        def choose(text: str) -> None:
            if not (found := matching(names, text)):
                raise InputError(f"No node's name contains {text}.")
            accept(found[0])

        self._view.leave_pointer()
        self._place_fields()
        self.find_field.setPlaceholderText(prompt)
        self.find_field.ask("", names, choose)

    def find(self) -> None:
        def go(name: str) -> None:
            self._selection.select(Parts((name,)))
            self._view.reveal([name], readable=True)

        self._finding = True
        self._choose("Find a node", go)

    def _preview_matches(self, text: str) -> None:
        if self._finding:
            found = matching(self._scene.picture.graph.names, text)
            self._selection.select(Parts(tuple(found)))
            self._view.reveal(found[:1])
            self._editor.message.emit(f"{counted(len(found), 'node')} found." if text else "")

    def join(self) -> None:
        """Join the selected nodes in the order chosen; from a single one, ask where to."""
        names = self._selection.parts.nodes

        def join(*chain: str) -> None:
            if len(set(chain)) < len(chain):
                raise InputError("An edge cannot join a node to itself.")
            self._editor.join(chain)
            self._selection.select(Parts.of_end((chain[-1], chain[-2])))
            self._view.reveal(chain[-1:])

        self._view.leave_pointer()
        if len(names) > 1:
            join(*names)
        else:
            self._finding = False
            self._choose(f"{describe(names)} {self._editor.token} …", partial(join, names[0]))

    def copy(self) -> None:
        _copy(self._selection.parts, self._scene.picture.graph, self._scene.places)

    def cut(self) -> None:
        self.copy()
        self._editor.delete("Cut")

    def paste(self, place: complex | None = None) -> None:
        """Paste at the pointer, or else beside the original, clear of every node."""
        if (found := _copied()) is None:
            if text := QGuiApplication.clipboard().text():
                self.foreign_paste.emit(text)
            return
        part, places = found
        low, high = bounds(label(name).box.at(at) for name, at in places.items())
        middle, half = (low + high) / 2, (high - low) / 2
        wanted = next(at for at in (place, self._view.pointer, middle) if at is not None)
        frame = Box(wanted, half.real - half.imag, half.imag)
        shift = whole(self._grid.free_spot(frame, GAP * 0.6).centre - middle)
        try:
            self._editor.insert(part, {name: at + shift for name, at in places.items()})
        except InputError as error:
            self._editor.message.emit(str(error))
        else:
            self._view.reveal(self._selection.parts.nodes)
