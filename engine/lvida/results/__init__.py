"""The result of an analysis, with its tables and sentences."""

from lvida.results.em_fits import (
    EM_HEADER,
    by_concern,
    em_display,
    em_verdict,
    fit_cells,
    fits_behind,
    parameter_cells,
)
from lvida.results.interval_notes import (
    failure_notes,
    interval_notes as notes_on_intervals,
    level,
    relearning_notes,
)
from lvida.results.ranking import by_importance, least_size
from lvida.results.reasons import derivation, invisible_edges
from lvida.results.rounded import (
    EDGE_HEADER,
    RARE,
    edge_cells,
    edges_display,
    error_cells,
    notable_edges,
    notable_pairs,
    omitted_note,
    pair_cells,
    pairs_display,
    percent,
    share_note,
    stability_display,
)
from lvida.results.sheets import braced, effects, multisets, pairs_sheet
from lvida.results.summary import (
    PROGRAM,
    Fact,
    data_facts,
    data_notes,
    graph_facts,
    reader_notes,
    result_lines,
    setting_facts,
)
from lvida.results.table import Table
from lvida.results.uncertainty import Intervals, Relearning
from lvida.results.verdicts import Description
from lvida.results.wording import CANONICAL, ESTIMATED_SHARES, SHARES, overview, status_note

__all__ = [
    "CANONICAL",
    "EDGE_HEADER",
    "EM_HEADER",
    "ESTIMATED_SHARES",
    "PROGRAM",
    "RARE",
    "SHARES",
    "Description",
    "Fact",
    "Intervals",
    "Relearning",
    "Table",
    "braced",
    "by_concern",
    "by_importance",
    "data_facts",
    "data_notes",
    "derivation",
    "edge_cells",
    "edges_display",
    "effects",
    "em_display",
    "em_verdict",
    "error_cells",
    "failure_notes",
    "fit_cells",
    "fits_behind",
    "graph_facts",
    "invisible_edges",
    "least_size",
    "level",
    "multisets",
    "notable_edges",
    "notable_pairs",
    "notes_on_intervals",
    "omitted_note",
    "overview",
    "pair_cells",
    "pairs_display",
    "pairs_sheet",
    "parameter_cells",
    "percent",
    "reader_notes",
    "relearning_notes",
    "result_lines",
    "setting_facts",
    "share_note",
    "stability_display",
    "status_note",
]
