"""The doubly robust estimate of the chosen pair, with its picture of overlap and balance."""

from __future__ import annotations

from functools import partial

from lvida import GroupComparison, Population
from lvida.advisor import TOPICS, present
from lvida.files import write_sheet
from lvida_gui.results.tab import Showing, TrustView
from lvida_gui.widgets.controls import button, combo, label
from lvida_gui.widgets.dialogs import ask_save_path, show_error


class GroupsView(TrustView):
    title = TOPICS["groups"]

    def build(self) -> None:
        super().build()
        self.found: GroupComparison | None = None
        self.population = combo("Population", ("For everyone", "For the treated"))
        self.export = button("CSV…", self._export)
        for part in self.population, self.export:
            self.control_row.addWidget(part)
        self.sets = combo("Adjustment set", letters=12)
        self._footer = self.add_footer(label("Adjust for", wrap=False), self.sets)
        self.population.currentIndexChanged.connect(self._ask)
        self.sets.activated.connect(self._present)

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        if new_result or new_pair:
            self._ask()

    def set_stale(self, stale: bool) -> None:
        super().set_stale(stale)
        self.export.setEnabled(self.found is not None and not stale)

    def _ask(self) -> None:
        self._take(None)
        if self.showing:
            population = tuple(Population)[self.population.currentIndex()]
            self.ask("Weighting the groups", self._take, "groups", population=population)

    def _take(self, found: GroupComparison | None) -> None:
        self.found = found
        self.sets.clear()
        self.sets.addItems([own.named for own in found.estimates] if found else [])
        self._footer.setVisible(self.sets.count() > 1)
        self.set_stale(self.stale)
        self._present()

    def _present(self) -> None:
        if self.found and self.showing:
            place = self.sets.currentIndex()
            advice = present(self.showing.result, self.found)
            sentence = advice.sentence.replace(self.found.sentence, self.found.about(place))
            self.answer(sentence, advice.charts[place])

    def _export(self) -> None:
        if self.found and self.showing:
            result = self.showing.result
            sheet = present(result, self.found).sheet
            if path := ask_save_path(self, "Export", {"CSV": ".csv"}, "groups"):
                self.worker.run(
                    "Exporting",
                    lambda _: self.message.emit(f"Wrote {path.name}."),
                    partial(show_error, self),
                    write_sheet,
                    sheet._replace(rows=list(sheet.rows)),
                    path,
                    result.labels.names,
                )
