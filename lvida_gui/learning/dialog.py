"""The choice of a search, its settings and its variables."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from lvida.data.names import distinct, match_columns
from lvida.data.variables import usable_columns
from lvida.diagnostics.independence import DEFAULT_ALPHA
from lvida.discovery.settings import Algorithm, LearnSettings
from lvida.errors import InputError
from lvida.phrases import counted, excerpt
from lvida.study import Study
from lvida_gui.dialogs import Dialog
from lvida_gui.widgets import Banner, button, combo, hbox, label, named, set_role, vbox
from lvida_gui.worker import Worker

_CHECKED = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class LearnDialog(Dialog):
    chosen = Signal(object, object)
    """The variables and the settings."""

    def __init__(self, parent: QWidget, study: Study, worker: Worker) -> None:
        super().__init__(parent, "Learn the graph")
        self.algorithm = combo("Search", (algorithm.label for algorithm in Algorithm))
        self._summary = label(role="muted")
        self._summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._summary.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self.alpha, self.penalty, self.effort = QLineEdit(), QLineEdit(), QLineEdit()
        self.depth_limit = QSpinBox(minimum=-1, maximum=999)
        self.depth_limit.setSpecialValueText("automatic")
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.variables = named(QListWidget(), "Variables")
        self._count = label(wrap=False)
        self.refusal = Banner()
        self.learn_button = self.main_button("Learn", self._finish)
        set_role(self.learn_button, "primary")
        every = button("All", lambda: self.tick(self._names))
        heading = hbox((self._count, 1), every, button("None", lambda: self.tick(())))
        halves = hbox((self._form(study), 6), (vbox(heading, self.variables), 5), spacing=18)
        vbox((halves, 1), self.refusal, self.buttons, on=self)
        self.resize(700, 400)
        self._show_settings(study.learning)
        self._list_variables(study, worker)

    def _form(self, study: Study) -> QFormLayout:
        form = QFormLayout()
        form.addRow("&Search", self.algorithm)
        form.addRow("", self._summary)
        for title, editor, tip in (
            ("&Alpha", self.alpha, "The level of each test. A smaller one gives fewer edges."),
            ("&Penalty", self.penalty, "The multiple of log n that an edge costs in BIC."),
            ("&Depth", self.depth_limit, "The most variables in a conditioning set."),
            ("&Effort", self.effort, "Scales the number of starts and the work."),
            ("Seed", self.seed, "The same seed gives the same graph."),
        ):
            editor.setToolTip(tip)
            form.addRow(title, editor)
        notes = (
            "The knowledge will be respected." * bool(study.knowledge),
            "The edges now drawn will be replaced; Undo brings them back."
            * bool(study.graph.edges),
        )
        form.addRow(label(" ".join(filter(None, notes)), "muted"))
        self.algorithm.currentIndexChanged.connect(self._show_algorithm)
        return form

    def _show_settings(self, settings: LearnSettings) -> None:
        self.algorithm.setCurrentIndex(list(Algorithm).index(settings.algorithm))
        for editor, value in (self.alpha, settings.alpha), (self.penalty, settings.penalty):
            editor.setText("" if value is None else f"{value:g}")
        self.effort.setText(f"{settings.effort:g}")
        self.depth_limit.setValue(-1 if settings.depth is None else min(settings.depth, 999))
        self.seed.setValue(min(settings.seed, self.seed.maximum()))
        self._show_algorithm()

    def _show_algorithm(self) -> None:
        algorithm = list(Algorithm)[self.algorithm.currentIndex()]
        own, penalty = algorithm is Algorithm.LV_BOSS, algorithm.default_penalty
        self._summary.setText(algorithm.summary)
        self.alpha.setPlaceholderText("set by BIC" if own else f"{DEFAULT_ALPHA:g}")
        self.penalty.setPlaceholderText(f"{penalty:g}" if penalty else "")
        self.penalty.setEnabled(penalty is not None)
        self.effort.setEnabled(own)
        self.seed.setEnabled(own or algorithm is Algorithm.BFCI)

    def _list_variables(self, study: Study, worker: Worker) -> None:
        """The graph's variables, then the columns that are not yet one."""
        assert study.data is not None
        columns = distinct(study.data.names)
        matched = match_columns(study.variables, columns, study.preparation)
        taken = {*matched, *matched.values()}
        self._names = [*matched, *(column for column in columns if column not in taken)]
        for name in self._names:
            QListWidgetItem(excerpt(name), self.variables)
        self.variables.itemChanged.connect(self._show_count)
        self.tick(tuple(matched))
        if len(matched) < 2:
            self.variables.setEnabled(False)
            job = worker.submit(usable_columns, study.data)
            job.stage = "Looking at the columns"
            job.finished.connect(self.tick)
            job.ended.connect(self._allow_choice)
            self.finished.connect(job.cancel)

    def _allow_choice(self) -> None:
        self.variables.setEnabled(True)

    def tick(self, names: Iterable[str]) -> None:
        """Choose exactly these variables."""
        wanted = set(names)
        with QSignalBlocker(self.variables):
            for row, name in enumerate(self._names):
                self.variables.item(row).setCheckState(_CHECKED[name in wanted])
        self._show_count()

    def ticked(self) -> tuple[str, ...]:
        states = (self.variables.item(row).checkState() for row in range(len(self._names)))
        return tuple(
            n for n, state in zip(self._names, states, strict=True) if state == _CHECKED[True]
        )

    def _show_count(self) -> None:
        count = len(self.ticked())
        self._count.setText(f"{count:,} of {counted(len(self._names), 'variable')}")
        self.learn_button.setEnabled(count > 1)

    def _finish(self) -> None:
        try:
            effort = _number(self.effort, "The effort")
            settings = LearnSettings(
                list(Algorithm)[self.algorithm.currentIndex()],
                _number(self.alpha, "Alpha"),
                None if self.depth_limit.value() < 0 else self.depth_limit.value(),
                _number(self.penalty, "The penalty"),
                LearnSettings.effort if effort is None else effort,
                self.seed.value() if self.seed.isEnabled() else 0,
            )
        except InputError as error:
            self.refusal.say(str(error), "error")
            return
        self.chosen.emit(self.ticked(), settings)
        self.accept()


def _number(editor: QLineEdit, title: str) -> float | None:
    """What is typed, with either decimal mark; None if it is blank or does not apply."""
    if not (editor.isEnabled() and (text := editor.text().strip())):
        return None
    try:
        return float(text.replace(",", "."))
    except ValueError:
        raise InputError(f"{title} must be a number, not {excerpt(text)}.") from None
