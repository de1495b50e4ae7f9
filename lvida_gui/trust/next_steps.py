"""The answers to "which cause should I change?" and "which mark should I settle?"."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QSizePolicy

from lvida.advice.circles import Circle, CircleRanking
from lvida.advice.interventions import CauseRanking, rank_causes
from lvida.errors import InputError
from lvida.graphics.picture import Highlight
from lvida.phrases import excerpt
from lvida_gui.canvas.labels import RULER
from lvida_gui.panes.results.tab import Showing
from lvida_gui.trust.view import TrustView
from lvida_gui.widgets import button, label, menu_text, plain_tip

_BUTTON_PADDING = 44


class InterventionView(TrustView):
    title = "Which intervention"

    def build(self) -> None:
        super().build()
        self.ranking: CauseRanking | None = None
        self.standardized = QCheckBox("In standard deviations")
        self.standardized.setChecked(True)
        self.control_row.addWidget(self.standardized)
        self.standardized.toggled.connect(self._rerank)
        self.view.picked.connect(self._choose)

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        result, (treatment, outcome) = showing.result, showing.pair
        if new_result or not self.ranking or self.ranking.outcome != outcome:
            try:
                self.ranking = rank_causes(
                    result, outcome, standardized=self.standardized.isChecked()
                )
            except InputError as error:
                self.ranking = None
                self.answer(str(error))
                return
            self.advise(self.ranking)
        names = [cause.name for cause in self.ranking.causes]
        self.view.select(names.index(treatment) if treatment in names else None, reveal=False)

    def _rerank(self) -> None:
        if self.showing:
            self.refresh(self.showing, True, False)

    def _choose(self, row: int) -> None:
        if self.ranking:
            self.view.select(row)
            self.chosen.emit(*self.ranking.causes[row].effect[:2])


class CircleView(TrustView):
    title = "Which circle"

    def build(self) -> None:
        super().build()
        self.ranking: CircleRanking | None = None
        self.circle: Circle | None = None
        self.answers = [button("", partial(self._add, side)) for side in range(2)]
        self._hint = label("Select a circle, then click what you know.", "muted", wrap=False)
        self._hint.setMinimumWidth(1)
        self.control_row.addWidget(self._hint)
        for answer in self.answers:
            answer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._footer = self.add_footer(*self.answers)
        self.view.picked.connect(self._pick)

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        if new_result or new_pair:
            self._offer(None)
            self.ask("Ranking the circles", self._take, "circles")

    def set_stale(self, stale: bool) -> None:
        super().set_stale(stale)
        for answer in self.answers:
            answer.setEnabled(not stale)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._offer(self.circle)

    def _take(self, ranking: CircleRanking) -> None:
        self.ranking = ranking
        self.advise(ranking)
        if ranking.circles:
            self.view.select(0)
            self._offer(ranking.circles[0])

    def _offer(self, circle: Circle | None) -> None:
        self.circle = circle
        for part in self._hint, self._footer:
            part.setVisible(circle is not None)
        for choice, answer in zip(self.answers, circle.answers if circle else (), strict=False):
            room, size = self.width() / 2 - _BUTTON_PADDING, choice.fontInfo().pixelSize()
            choice.setText(menu_text(RULER.statement(answer.statement, room, size)))
            choice.setToolTip(plain_tip(f"Add to the knowledge: {answer.statement}"))

    def _pick(self, row: int) -> None:
        if self.ranking:
            self._offer(circle := self.ranking.circles[row])
            x, y = self.ranking.effect[:2]
            a, b = map(excerpt, circle[:2])
            caption = f"The circle at {a} stands for the question whether {a} causes {b}."
            self.highlighted.emit(Highlight(None, circle[:2], (circle[:2],), (), x, y, caption))

    def _add(self, side: int) -> None:
        if self.circle:
            statement = self.circle.answers[side].statement
            knowledge = self.document.study.knowledge.adding(statement)
            self.edit(f"State that {statement}", knowledge=knowledge)
