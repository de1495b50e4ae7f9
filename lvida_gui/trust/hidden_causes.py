"""The answer to "what if something hides behind an invisible edge?"."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QPlainTextEdit, QSizePolicy

from lvida.advice.tables import STRENGTH
from lvida.graphics.picture import Highlight
from lvida.sensitivity.confounding import DEFAULT_STRENGTH, Confounding
from lvida_gui.dialogs import Dialog
from lvida_gui.panes.results.tab import Showing
from lvida_gui.trust.view import TrustView
from lvida_gui.widgets import button, label, plain_tip, vbox


def _percent_box(name: str, maximum: float) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=1, maximum=maximum, suffix="%")
    box.setValue(100 * DEFAULT_STRENGTH)
    box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    box.setAccessibleName(name)
    box.setToolTip(plain_tip(STRENGTH))
    return box


class ConfoundingView(TrustView):
    title = "Hidden confounding"

    def build(self) -> None:
        super().build()
        self.found: Confounding | None = None
        self.treatment = _percent_box("Partial R² with the treatment", 99.0)
        self.outcome = _percent_box("Partial R² with the outcome", 100.0)
        self.show_edges = button("Show edges", self._light)
        self.details = button("Details…", self._explain)
        for part in self.show_edges, self.details:
            self.control_row.addWidget(part)
        first = label("Partial R² with treatment", wrap=False)
        second = label("and outcome", wrap=False)
        for text in first, second:
            text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        first.setMinimumWidth(1)
        second.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._strengths = self.add_footer(first, self.treatment, second, self.outcome)
        for box in self.treatment, self.outcome:
            box.valueChanged.connect(self._present)
        self.view.picked.connect(self._set_both)

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        if new_result or new_pair:
            self._take(None)
            self.ask("Finding invisible edges", self._take, "confounding")

    def _take(self, found: Confounding | None) -> None:
        self.found = found
        for part in self.show_edges, self.details:
            part.setVisible(bool(found and found.edges))
        self._strengths.setVisible(bool(found and found.coefficients))
        self._present()

    def _present(self) -> None:
        if found := self.found:
            strengths = self.treatment.value() / 100, self.outcome.value() / 100
            self.advise(found, strengths=strengths)

    def _set_both(self, percent: int) -> None:
        for box in self.treatment, self.outcome:
            box.setValue(percent)

    def _light(self) -> None:
        if found := self.found:
            x, y = found.effect[:2]
            edges = tuple(edge[:2] for edge in found.edges)
            caption = (
                "The bounds assume no hidden cause behind these edges, where they are invisible."
            )
            nodes = tuple({x, y, *(name for edge in edges for name in edge)})
            self.highlighted.emit(Highlight(None, nodes, edges, (), x, y, caption))

    def _explain(self) -> None:
        if not (found := self.found):
            return
        where = "all the MAGs together" if found.all_edges else "the MAGs examined"
        lines = [f"The invisible edges that matter in {where}:", *(f"• {e}" for e in found.edges)]
        if found.coefficients:
            lines += ["", f"{STRENGTH} The regressions:", *(f"• {c}" for c in found.coefficients)]
        dialog = Dialog(self, self.title, "Close")
        vbox(QPlainTextEdit("\n".join(lines), readOnly=True), dialog.buttons, on=dialog)
        dialog.resize(620, 380)
        dialog.open()
