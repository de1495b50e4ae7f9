"""The settings of a simulation study."""

from __future__ import annotations

import re
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from lvida.discovery.settings import Algorithm
from lvida.errors import InputError
from lvida.files.simulation import read_network
from lvida.options import MAX_BUDGET, Fit, Method, Options, Search
from lvida.simulation.designs import Design
from lvida.simulation.evaluation import MAX_MODELS, MAX_VARIABLES, Experiment
from lvida_gui.choosers import ask_open_path
from lvida_gui.widgets import button, combo, hbox, label, menu_text

_ALGORITHMS = None, *Algorithm


class ExperimentForm(QWidget):
    """Choosing a design fills in the settings with which it was published."""

    def __init__(self) -> None:
        super().__init__()
        self.design = combo("Design", (design.capitalize() for design in Design))
        self.graph = combo(
            "Graph given", ["The true PAG", *(f"Learned by {a.upper()}" for a in Algorithm)]
        )
        self.meaning = label(role="muted")
        self.network: Path | None = None
        self.network_button = button("Choose…", self._ask_network)
        self.sizes = QLineEdit()
        self.models = QSpinBox(minimum=1, maximum=MAX_MODELS)
        self.rows = QSpinBox(minimum=10, maximum=10**7, value=Experiment.rows, singleStep=100)
        self.hidden = QSpinBox(minimum=-1, maximum=MAX_VARIABLES)
        self.hidden.setSpecialValueText("Usual")
        self.hidden.setValue(-1)
        self.hidden.setToolTip("Usually a quarter of the size, or a seventh of a network")
        self.degree = QDoubleSpinBox(decimals=1, singleStep=0.5, value=Experiment.degree)
        self.large = QDoubleSpinBox(minimum=0.01, singleStep=0.25, value=Experiment.large)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.budget = QSpinBox(minimum=1, maximum=MAX_BUDGET, value=Options.budget)
        self.budget.setToolTip("A lower budget is quicker on dense graphs, and samples more pairs")
        self.methods = {method: QCheckBox(method.label) for method in Method}
        self.listed, self.em = QCheckBox("List every MAG"), QCheckBox("Fit by EM")
        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("&Design", self.design)
        form.addRow(self.meaning)
        for title, field in {
            "&Network": self.network_button,
            "&Variables": self.sizes,
            "&Hidden": self.hidden,
            "Mean de&gree": self.degree,
            "&Models of each": self.models,
            "Ro&ws": self.rows,
            "Gra&ph given": self.graph,
            "&Large effect": self.large,
            "Work &budget": self.budget,
            "&Seed": self.seed,
        }.items():
            form.addRow(title, field)
        form.addRow(hbox(*self.methods.values()))
        form.addRow(hbox(self.listed, self.em))
        self.design.currentIndexChanged.connect(self._follow_design)
        self._follow_design()

    def experiment(self) -> Experiment:
        """Raises InputError for settings that make no study."""
        design, sizes = self._design(), re.findall(r"[^\s,;]+", self.sizes.text())
        methods = tuple(method for method, box in self.methods.items() if box.isChecked())
        if not methods:
            raise InputError("Choose at least one method.")
        network = None
        if design is Design.NETWORK:
            if self.network is None:
                raise InputError("Choose a network file.")
            network, sizes = read_network(self.network), []
        elif not sizes or not all(size.isdecimal() and len(size) < 10 for size in sizes):
            raise InputError("Give the numbers of variables as whole numbers, such as 5, 8, 11.")
        return Experiment(
            design,
            tuple(map(int, sizes)),
            self.models.value(),
            self.rows.value(),
            None if self.hidden.value() < 0 else self.hidden.value(),
            self.degree.value(),
            network,
            methods,
            _ALGORITHMS[self.graph.currentIndex()],
            self.large.value(),
            Options(
                budget=self.budget.value(),
                seed=self.seed.value(),
                search=Search.ENUMERATE if self.listed.isChecked() else Search.LOCAL,
                fit=Fit.EM if self.em.isChecked() else Fit.ML,
            ),
        )

    def set_network(self, path: Path) -> None:
        self.network = path
        self.network_button.setText(menu_text(path.name))

    def _design(self) -> Design:
        return tuple(Design)[self.design.currentIndex()]

    def _follow_design(self) -> None:
        design = self._design()
        usual = Experiment(Design.SLIDES if design is Design.SLIDES else Design.CANONICAL)
        self.meaning.setText(f"Each model is {design.meaning}.")
        self._form.setRowVisible(self.network_button, design is Design.NETWORK)
        for field in self.sizes, self.degree:
            self._form.setRowVisible(field, design is not Design.NETWORK)
        self.sizes.setText(", ".join(map(str, usual.sizes)))
        self.models.setValue(usual.models or 1)
        self.graph.setCurrentIndex(_ALGORITHMS.index(usual.algorithm))
        for method, box in self.methods.items():
            box.setChecked(method in usual.methods)

    def _ask_network(self) -> None:
        if path := ask_open_path(self, "Open a Gaussian network", {"Gaussian network": [".json"]}):
            self.set_network(path)
