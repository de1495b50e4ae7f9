"""The answer to "do the data behind this bound look linear and Gaussian?"."""

from __future__ import annotations

from dataclasses import replace

from lvida.diagnostics.model_checks import Finding
from lvida.diagnostics.pair_checks import PairChecks
from lvida.phrases import listing
from lvida_gui.panes.message_list import MessageList
from lvida_gui.panes.results.tab import Showing
from lvida_gui.trust.view import TrustView
from lvida_gui.widgets import button, plain_tip

_LIST_LINES = 6


class ModelChecksView(TrustView):
    title = "Model checks"

    def build(self) -> None:
        super().build()
        self.checks: PairChecks | None = None
        self.findings = MessageList("Findings")
        self.findings.setFixedHeight(_LIST_LINES * self.fontMetrics().lineSpacing() + 12)
        self.column.insertWidget(self.column.indexOf(self.view), self.findings)
        self.apply = button("", self._apply)
        self.control_row.addWidget(self.apply)
        self.findings.currentRowChanged.connect(self._present)

    @property
    def finding(self) -> Finding | None:
        row = self.findings.currentRow()
        return self.checks.findings[row] if self.checks and row >= 0 else None

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        if new_result or new_pair:
            self._take(None)
            self.ask("Checking the model", self._take, "checks")

    def set_stale(self, stale: bool) -> None:
        super().set_stale(stale)
        self.apply.setEnabled(not stale)

    def _take(self, checks: PairChecks | None) -> None:
        self.checks = None
        self.findings.show_rows(finding.sentence for finding in (checks.findings if checks else ()))
        self.findings.setVisible(bool(checks and checks.findings))
        self.findings.setCurrentRow(0)
        self.checks = checks
        self._present()

    def _present(self) -> None:
        finding = self.finding
        self.apply.setVisible(bool(finding and finding.transforms))
        if finding and finding.transforms:
            transform = next(iter(finding.transforms.values()))
            self.apply.setText(f"Apply the {transform} transform")
            self.apply.setToolTip(plain_tip(f"To {listing(finding.transforms)}"))
        if checks := self.checks:
            self.advise(checks, max(self.findings.currentRow(), 0))

    def _apply(self) -> None:
        if not (finding := self.finding) or not (transforms := finding.transforms):
            return

        old = self.document.study.preparation
        merged = replace(old, transforms={**old.transforms, **transforms})
        transform = next(iter(transforms.values()))
        self.edit(
            f"Apply the {transform} transform to {listing(transforms, 3)}", preparation=merged
        )
