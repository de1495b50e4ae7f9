"""The user's word on codes for missing values, and on rows that may not be observations."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from lvida import DoubtError, InputError, Preparation
from lvida.data import EVERY_COLUMN
from lvida.errors import Remedy
from lvida.phrases import excerpt
from lvida_gui.panes.data.variables import Row, VariablesModel
from lvida_gui.state.document import Document
from lvida_gui.widgets.controls import menu_text
from lvida_gui.widgets.dialogs import show_error

_MOST_OFFERS = 20


def answer_buttons(document: Document, doubt: DoubtError) -> dict[str, Callable[[], object]]:
    def settle(answer: Remedy) -> None:
        chosen = document.study.preparation.adding(**answer.settings)
        document.change(answer.text, preparation=chosen)

    return {answer.text: partial(settle, answer) for answer in doubt.answers}


class CodesMenu(QMenu):
    """Lists the declared codes, which are ticked, and the likely ones of the columns in view."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        model: VariablesModel,
        selected: Callable[[], list[Row]],
    ) -> None:
        super().__init__(parent)
        self._document, self._model, self._selected = document, model, selected
        self.aboutToShow.connect(self._fill)

    @property
    def _now(self) -> Preparation:
        return self._document.study.preparation

    def _choose(self, step: str, preparation: Preparation) -> None:
        self._document.change(step, preparation=preparation)

    def _fill(self) -> None:
        self.clear()
        declared = [(name, code) for name, codes in self._now.missing.items() for code in codes]
        likely = [
            (row.node or row.column or "", code)
            for row in self._selected() or self._model.rows
            if (summary := self._model.summary(row))
            for code in summary.codes
        ]
        for name, code in declared + likely[:_MOST_OFFERS]:
            text = menu_text(f"{excerpt(code)} in {excerpt(name) or 'every column'}")
            self._tick(text, (name, code) in declared, partial(self._toggle, name, code))
        whose = "the selected columns" if self._selected() else "every column"
        self.addAction(f"Another code, for {whose}…", self._ask_code)
        self.addSeparator()
        self.addAction("Leave out rows…", self._ask_rows)
        trusting = replace(self._now, keep_all=not self._now.keep_all)
        text = "Take every row and value as real"
        self._tick(text, self._now.keep_all, partial(self._choose, text, trusting))
        text, fresh = "Forget my answers about rows and values", self._now.for_other_data()
        self.addAction(text, partial(self._choose, text, fresh)).setEnabled(fresh != self._now)

    def _tick(self, text: str, ticked: bool, slot: Callable[[], None]) -> None:
        action = self.addAction(text, slot)
        action.setCheckable(True)
        action.setChecked(ticked)

    def _toggle(self, name: str, code: str) -> None:
        codes = tuple(sorted({*self._now.missing.get(name, ())} ^ {code}))
        chosen = replace(self._now, missing={**self._now.missing, name: codes})
        self._choose("Change the missing codes", chosen)

    def _ask_code(self) -> None:
        names = [row.node or row.column for row in self._selected()] or [EVERY_COLUMN]
        code, given = QInputDialog.getText(
            self.parentWidget(), "Missing values", "A number or text that means missing:"
        )
        if given and code.strip():
            chosen = self._now.adding(missing=dict.fromkeys(names, code))
            self._choose("Declare a missing code", chosen)

    def _ask_rows(self) -> None:
        prompt = "Their numbers, as the preview shows them:"
        before = " ".join(map(str, self._now.drop_rows))
        typed, given = QInputDialog.getText(
            self.parentWidget(), "Leave out rows", prompt, text=before
        )
        try:
            if given:
                rows, others = typed.replace(",", " ").split(), replace(self._now, drop_rows=())
                self._choose("Leave out rows", others.adding(drop_rows=rows))
        except InputError as error:
            show_error(self.parentWidget(), error)
