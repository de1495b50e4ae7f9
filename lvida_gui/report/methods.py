"""A methods paragraph for a paper, true of one result, with its references."""

from __future__ import annotations

from lvida.effects.options import Method
from lvida.effects.ranking import status_counts
from lvida.effects.result import Result
from lvida.effects.rounding import counted, magnitude
from lvida.effects.status import Status
from lvida.effects.wording import CANONICAL
from lvida.files.results.provenance import PROGRAM
from lvida.version import __version__

REFERENCES = {
    "Bejos Mendoza 2020": "Bejos Mendoza, J. S. (2020). Estimating causal effects considering "
    "unmeasured common causes. Master's thesis, Instituto Nacional de Astrofísica, Óptica y "
    "Electrónica, Tonantzintla, Mexico.",
    "Drton and Richardson 2004": "Drton, M. and Richardson, T. S. (2004). Iterative conditional "
    "fitting for Gaussian ancestral graph models. Proceedings of the 20th Conference on "
    "Uncertainty in Artificial Intelligence, 130–137.",
    "Malinsky and Spirtes 2017": "Malinsky, D. and Spirtes, P. (2017). Estimating bounds on causal "
    "effects in high-dimensional and possibly confounded systems. International Journal of "
    "Approximate Reasoning 88, 371–384.",
    "Perković et al. 2018": "Perković, E., Textor, J., Kalisch, M. and Maathuis, M. H. (2018). "
    "Complete graphical characterization and construction of adjustment sets in Markov "
    "equivalence classes of ancestral graphs. Journal of Machine Learning Research 18(220), 1–62.",
    "Richardson and Spirtes 2002": "Richardson, T. and Spirtes, P. (2002). Ancestral graph Markov "
    "models. The Annals of Statistics 30(4), 962–1030.",
    "Zhang 2008": "Zhang, J. (2008). Causal reasoning with ancestral graphs. Journal of Machine "
    "Learning Research 9, 1437–1474.",
}
"""Each reference under the citation by which the paragraph calls it."""

_NAMES = {
    Method.LV_IDA_PLUS: "LV-IDA+ (Bejos Mendoza 2020), an extension of LV-IDA (Malinsky and "
    "Spirtes 2017)",
    Method.LV_IDA: "LV-IDA (Malinsky and Spirtes 2017)",
}
_UNIDENTIFIED = {
    Method.LV_IDA_PLUS: "Otherwise it was approximated by the sum over directed paths in the "
    "maximum-likelihood fit of the MAG (Drton and Richardson 2004). Bounds that include such a "
    f"value are marked approximate; they assume that {CANONICAL}.",
    Method.LV_IDA: "Otherwise it was left missing, and the bounds cover only the other MAGs.",
}


def methods_paragraph(result: Result) -> str:
    return " ".join([*_graph(result), *(_estimates(result) if result.data else _no_data(result))])


def references(paragraph: str) -> list[str]:
    """The works that a paragraph cites."""
    return [entry for citation, entry in sorted(REFERENCES.items()) if citation in paragraph]


def _graph(result: Result) -> list[str]:
    size = result.class_size
    narrowed = "Together with background knowledge, it" if result.knowledge else "It"
    repaired = f", after {counted(len(result.repairs), 'repair')} to make it legal"
    return [
        f"We represented the causal structure among {len(result.graph):,} variables by a partial "
        "ancestral graph, which allows for unmeasured common causes but not for selection bias "
        f"(Zhang 2008){repaired if result.repairs else ''}.",
        f"{narrowed} stands for {magnitude(size)} maximal ancestral "
        f"{'graph (MAG' if size.count == 1 else 'graphs (MAGs'}; Richardson and Spirtes 2002).",
    ]


def _no_data(result: Result) -> list[str]:
    return [
        f"With {PROGRAM} {__version__} we determined, for each pair and MAG, whether the total "
        "effect is zero, identified by covariate adjustment (Perković et al. 2018), or neither.",
        *_sampled(result),
    ]


def _estimates(result: Result) -> list[str]:
    rows, method = result.data and result.data.rows_used, result.options.method
    source = counted(rows, "observation") if rows else "a covariance matrix"
    return [
        f"Assuming linear relations with Gaussian errors, we bounded each total effect by its "
        f"least and greatest value over these MAGs, from {source}, using {_NAMES[method]}, as "
        f"implemented in {PROGRAM} {__version__}.",
        "In each MAG the effect was zero if the outcome was not a descendant of the treatment. "
        "Where the generalized adjustment criterion (Perković et al. 2018) admitted a set, it was "
        "the treatment's coefficient in the regression of the outcome on the treatment and a "
        "minimal such set.",
        _UNIDENTIFIED[method],
        *_sampled(result),
        "The bounds reflect doubt about the orientation of edges, not sampling error or errors in "
        "the graph.",
    ]


def _sampled(result: Result) -> list[str]:
    if not (count := status_counts(result).get(Status.SAMPLED)):
        return []
    return [
        f"For {counted(count, 'pair')}, marked sampled, only some of the MAGs were examined "
        f"(seed {result.options.seed}), so the bounds may be too narrow."
    ]
