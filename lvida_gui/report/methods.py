"""A methods paragraph for a paper, true of one result, with its references."""

from __future__ import annotations

from lvida import Case, Fit, Method, Result, Search, Status, VariableType, __version__
from lvida.equivalence import magnitude
from lvida.options import Quantity
from lvida.phrases import counted, listing
from lvida.results import (
    CANONICAL,
    PROGRAM,
    cases_used,
    effect_kind,
    failure_notes,
    gap_labels,
    has_terms,
    is_typed,
    level,
    relearning_notes,
    terms_note,
)

REFERENCES = {
    "Anderson and Rubin 1949": "Anderson, T. W. and Rubin, H. (1949). Estimation of the parameters "
    "of a single equation in a complete system of stochastic equations. The Annals of Mathematical "
    "Statistics 20(1), 46–63.",
    "Angrist and Pischke 2009": "Angrist, J. D. and Pischke, J.-S. (2009). Mostly Harmless "
    "Econometrics: An Empiricist's Companion. Princeton University Press.",
    "Bejos Mendoza 2020": "Bejos Mendoza, J. S. (2020). Estimating causal effects considering "
    "unmeasured common causes. Master's thesis, Instituto Nacional de Astrofísica, Óptica y "
    "Electrónica, Tonantzintla, Mexico.",
    "Drton and Richardson 2004": "Drton, M. and Richardson, T. S. (2004). Iterative conditional "
    "fitting for Gaussian ancestral graph models. Proceedings of the 20th Conference on "
    "Uncertainty in Artificial Intelligence, 130–137.",
    "Foygel et al. 2012": "Foygel, R., Draisma, J. and Drton, M. (2012). Half-trek criterion for "
    "generic identifiability of linear structural equation models. The Annals of Statistics 40(3), "
    "1682–1713.",
    "Hernán and Robins 2020": "Hernán, M. A. and Robins, J. M. (2020). Causal Inference: What If. "
    "Chapman & Hall/CRC.",
    "Maathuis and Colombo 2015": "Maathuis, M. H. and Colombo, D. (2015). A generalized back-door "
    "criterion. The Annals of Statistics 43(3), 1060–1088.",
    "Maathuis et al. 2009": "Maathuis, M. H., Kalisch, M. and Bühlmann, P. (2009). Estimating "
    "high-dimensional intervention effects from observational data. The Annals of Statistics "
    "37(6A), 3133–3164.",
    "Malinsky and Spirtes 2017": "Malinsky, D. and Spirtes, P. (2017). Estimating bounds on causal "
    "effects in high-dimensional and possibly confounded systems. International Journal of "
    "Approximate Reasoning 88, 371–384.",
    "Olsson et al. 1982": "Olsson, U., Drasgow, F. and Dorans, N. J. (1982). The polyserial "
    "correlation coefficient. Psychometrika 47(3), 337–347.",
    "Pearl 1995": "Pearl, J. (1995). Causal diagrams for empirical research. Biometrika 82(4), "
    "669–688.",
    "Perković et al. 2018": "Perković, E., Textor, J., Kalisch, M. and Maathuis, M. H. (2018). "
    "Complete graphical characterization and construction of adjustment sets in Markov "
    "equivalence classes of ancestral graphs. Journal of Machine Learning Research 18(220), 1–62.",
    "Richardson and Spirtes 2002": "Richardson, T. and Spirtes, P. (2002). Ancestral graph Markov "
    "models. The Annals of Statistics 30(4), 962–1030.",
    "Staiger and Stock 1997": "Staiger, D. and Stock, J. H. (1997). Instrumental variables "
    "regression with weak instruments. Econometrica 65(3), 557–586.",
    "van Buuren 2018": "van Buuren, S. (2018). Flexible Imputation of Missing Data, second "
    "edition. Chapman & Hall/CRC.",
    "van der Zander et al. 2015": "van der Zander, B., Textor, J. and Liśkiewicz, M. (2015). "
    "Efficiently finding conditional instruments for causal inference. Proceedings of the 24th "
    "International Joint Conference on Artificial Intelligence, 3243–3249.",
    "Zhang 2008": "Zhang, J. (2008). Causal reasoning with ancestral graphs. Journal of Machine "
    "Learning Research 9, 1437–1474.",
}
"""Each reference under the citation by which the paragraph calls it, in order."""

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_NAMES = {
    Method.LV_IDA_PLUS: "LV-IDA+ (Bejos Mendoza 2020), an extension of LV-IDA (Malinsky and "
    "Spirtes 2017)",
    Method.LV_IDA: "LV-IDA (Malinsky and Spirtes 2017)",
}
_UNIDENTIFIED = {
    Method.LV_IDA_PLUS: "Otherwise it was approximated by the sum over directed paths in {}. "
    f"Bounds that include such a value are marked approximate; they assume that {CANONICAL}.",
    Method.LV_IDA: "Otherwise it was left missing, and the bounds cover only the other MAGs.",
}
_BY_LIKELIHOOD = "the maximum-likelihood fit of the MAG (Drton and Richardson 2004)"
_BY_EQUATION = "the MAG, with each equation fitted by least squares"
_STRATEGIES = {
    Case.ADJUSTED: "by regression on a minimal adjustment set (Perković et al. 2018)",
    Case.INSTRUMENT: "by two-stage least squares (Angrist and Pischke 2009) with conditional "
    "instruments (van der Zander et al. 2015)",
    Case.FRONT_DOOR: "by the front door (Pearl 1995), as a sum of products of two regression "
    "coefficients",
    Case.HALF_TREK: "by the half-trek criterion (Foygel et al. 2012)",
}
_HELD = {
    Quantity.DIRECT: "Effects are controlled direct effects, with {} held fixed: the sum over the "
    "causal paths that avoid what is held.",
    Quantity.MEDIATED: "Effects are those mediated by {0}: the total effect less the controlled "
    "direct effect with {0} held fixed.",
    Quantity.JOINT: "Effects are joint, of raising the treatment and {} by one unit each: the sum "
    "of each one's controlled direct effect with the others held fixed.",
}


def methods_paragraph(result: Result) -> str:
    if result.graph.is_diagram:
        sentences = _diagram(result)
    elif result.options.method is Method.IDA:
        sentences = _ida(result)
    else:
        sentences = [*_graph(result), *(_estimates(result) if result.data else _no_data(result))]
    if result.options.blanket:
        sentences.append("Only the variables in the outcome's Markov blanket were treatments.")
    return " ".join([*sentences, *_data(result), *result.origin, *_resampling(result)])


def _data(result: Result) -> list[str]:
    """The types, terms, gaps, weights and clusters. Plain, complete data need no sentence."""
    if (data := result.data) is None:
        return []
    variables, sentences = data.variables.values(), []
    if is_typed(data):
        named = {k: [own.name for own in variables if own.type is k] for k in VariableType}
        kinds = [f"{listing(names, 20)} as {kind}" for kind, names in named.items() if names]
        sentences.append(
            f"We took {'; '.join(kinds)}."
            + " Each other level of a binary or nominal treatment was contrasted with its first."
            * bool(named[VariableType.BINARY] or named[VariableType.NOMINAL])
            + " An ordinal variable stood for the standard normal one behind it, through "
            "polychoric and polyserial correlations (Olsson et al. 1982)."
            * bool(named[VariableType.ORDINAL])
        )
    if design := result.sample.design:
        sentences.append(terms_note(result))
        if design.flexible & ~design.nominal:
            sentences.append(
                "These terms were chosen once, from the data and without the graph, and intervals "
                "take them as given. The effect of a curved treatment is its mean slope."
            )
    if result.standardisation:
        sentences.append(
            "An effect on a binary outcome, or on a level of a nominal one, is a risk difference "
            "from a linear probability model. For adjusted values, standardising that model "
            "(Hernán and Robins 2020) gave two risks, and so a marginal risk ratio and odds ratio."
            + " Their intervals were made on the log scale."
            * bool(result.intervals)
        )
    if data.imputations:
        gaps = counted(sum(own.missing for own in variables), "missing value")
        sentences.append(
            f"Assuming that they are missing at random, we imputed {gaps} {data.imputations} times "
            "by chained equations (van Buuren 2018), and pooled the moments of those tables."
        )
    sentences += (f"{label}." for label in gap_labels(data)[bool(data.imputations) :])
    if data.weights:
        sentences.append(f"Rows were weighted by the sampling weights in {data.weights}.")
    if data.cluster:
        sentences.append(f"Rows were clustered by {data.cluster}, which resamples drew whole.")
    return sentences


def _lead(result: Result) -> str:
    """What starts the sentence on bounding. `_data` has the assumptions of any other data."""
    if has_terms(result) or is_typed(result.data):
        return "We" if has_terms(result) else "Assuming linear relations, we"
    return "Assuming linear relations with Gaussian errors, we"


def _held(result: Result) -> list[str]:
    question = result.question
    return [_HELD[question.effect].format(listing(question.holding, 20))] * bool(question.holding)


def _diagram(result: Result) -> list[str]:
    graph, rows = result.graph, result.data and result.data.rows_used
    latent = f" and {len(graph.latent):,} latent" * bool(graph.latent)
    sentences = [
        f"We represented the causal structure among {len(graph.measured):,} measured{latent} "
        "variables by a causal diagram (Pearl 1995), which we took to show every unmeasured common "
        f"cause, and we assumed {'linear relations and ' * (not has_terms(result))}no selection "
        "bias.",
        *_held(result),
        f"With {PROGRAM} {__version__} we determined whether the diagram identifies each "
        f"{effect_kind(result)} effect. One with no causal path is zero.",
    ]
    cases = cases_used(result.estimands)
    if ways := [text for case, text in _STRATEGIES.items() if case in cases]:
        source = counted(rows, "observation") if rows else "a covariance matrix"
        lead = f"From {source}, effects were estimated" if result.data else "Effects are identified"
        sentences.append(f"{lead} {'; or '.join(ways)}.")
    if len(ways) > 1:
        sentences.append(
            "Where several of these apply, the first is reported, and the rest check it."
        )
    if count := result.status_counts().get(Status.UNIDENTIFIED):
        sentences.append(
            f"No estimate is given for {counted(count, 'pair')} that nothing identifies."
        )
    if rows and cases & {Case.INSTRUMENT, Case.HALF_TREK}:
        sentences.append(
            "Instruments were called weak if their first-stage F was below 10 (Staiger and Stock "
            "1997)."
        )
    if rows and Case.INSTRUMENT in cases:
        sentences.append(
            f"Each two-stage estimate has a {level(result)} interval that holds however weak they "
            "are (Anderson and Rubin 1949)."
        )
    return sentences


def _resampling(result: Result) -> list[str]:
    if (intervals := result.intervals) is None:
        return []
    hull = (
        f"the hull of its {level(result)} percentile interval and Student's interval on its "
        "bootstrap standard error (or that of least squares, if larger)"
    )
    hulls = (
        f"Each possible value of an effect was given {hull}, and each effect the hull of its "
        "values' intervals."
    )
    if result.graph.is_diagram:
        hulls = f"Each estimate was given {hull}."
        if Case.INSTRUMENT in (cases := cases_used(result.estimands)):
            hulls += " For a two-stage estimate, the Anderson–Rubin interval replaced Student's."
        if cases & {Case.HALF_TREK, Case.COMBINED} and result.table.weak_instrument is not None:
            hulls += " Any other that rests on weak instruments has an unbounded interval."
    sentences = [
        f"For sampling error we drew {counted(intervals.resamples, 'resample')} {intervals.drawn} "
        f"(seed {result.options.seed}), with the graph held fixed. {hulls} These are not adjusted "
        "for multiplicity.",
        *failure_notes(result),
    ]
    if found := result.relearning:
        sentences.append(
            f"For errors in the graph we learned it again by {found.search} in "
            f"{counted(found.resamples, 'resample')}, and widened each interval to the "
            f"corresponding percentiles of the lower and the upper bounds in those graphs."
        )
    return sentences + relearning_notes(result)[1:]


def _ida(result: Result) -> list[str]:
    size, rows = result.class_size, result.data and result.data.rows_used
    narrowed = " under our background knowledge" * bool(result.knowledge)
    repaired = f", after {counted(len(result.repairs), 'repair')}," * bool(result.repairs)
    source = counted(rows, "observation") if rows else "a covariance matrix"
    dags = "graph (DAG)" if size.count == 1 else "graphs (DAGs)"
    bounded = (
        f"{_lead(result)} bounded each total effect by its least "
        f"and greatest value over them, from {source}. The bounds do not reflect errors in the "
        "graph."
    )
    return [
        "We assumed that there are no unmeasured common causes and no selection bias, so that the "
        f"graph of {len(result.graph):,} variables{repaired} stands for "
        f"{magnitude(size)} directed acyclic {dags}{narrowed}.",
        f"We used IDA (Maathuis et al. 2009), as implemented in {PROGRAM} {__version__}: in each "
        "DAG, an effect is zero if the outcome is not a descendant of the treatment, and otherwise "
        "the treatment's coefficient in the regression of the outcome on it and its parents.",
        *[bounded] * bool(result.data),
    ]


def references(paragraph: str) -> list[str]:
    """The works that a paragraph cites."""
    return [entry for citation, entry in REFERENCES.items() if citation in paragraph]


def _graph(result: Result) -> list[str]:
    size = result.class_size
    narrowed = "Together with background knowledge, it" if result.knowledge else "It"
    repaired = f", after {counted(len(result.repairs), 'repair')} to make it legal"
    return [
        f"We represented the causal structure among {len(result.graph):,} variables by a partial "
        "ancestral graph, which allows for unmeasured common causes but not for selection bias "
        f"(Zhang 2008){repaired if result.repairs else ''}.",
        f"{narrowed} stands for {_typeset(magnitude(size))} maximal ancestral "
        f"{'graph (MAG' if size.count == 1 else 'graphs (MAGs'}; Richardson and Spirtes 2002).",
    ]


def _typeset(count: str) -> str:
    """6.6e43 as a paper would print it."""
    mantissa, _, power = count.partition("e")
    return f"{mantissa}×10{power.translate(_RAISED)}" if power else count


def _no_data(result: Result) -> list[str]:
    return [
        *_held(result),
        f"With {PROGRAM} {__version__} we determined, for each pair and MAG, whether the "
        f"{effect_kind(result)} effect is zero, identified by covariate adjustment (Perković et "
        "al. 2018), or neither.",
        *_unlisted(result),
    ]


def _estimates(result: Result) -> list[str]:
    rows, method = result.data and result.data.rows_used, result.options.method
    source = counted(rows, "observation") if rows else "a covariance matrix"
    criterion = "generalized adjustment criterion (Perković et al. 2018)"
    chosen = "a minimal such set"
    if method is Method.LV_IDA and result.options.search is Search.ENUMERATE:
        criterion, chosen = "generalized back-door criterion (Maathuis and Colombo 2015)", "D-SEP"
    zero = "the effect was zero if the outcome was not a descendant of the treatment"
    if result.question.holding:
        criterion = "generalized adjustment criterion (Perković et al. 2018)"
        zero = "an effect, or each term of it, was zero if no causal path carried it"
        chosen = "such a set, with the held variables that lie on its causal paths"
    otherwise = _UNIDENTIFIED[method].format(_BY_EQUATION if has_terms(result) else _BY_LIKELIHOOD)
    return [
        *_held(result),
        f"{_lead(result)} bounded each "
        f"{effect_kind(result)} effect by its least and greatest value over these MAGs, from "
        f"{source}, using {_NAMES[method]}, as implemented in {PROGRAM} {__version__}.",
        f"In each MAG {zero}. Where the {criterion} admitted a set, it was the treatment's "
        f"coefficient in the regression of the outcome on the treatment and {chosen}.",
        _em(result) if result.options.fit is Fit.EM else otherwise,
        *_unlisted(result),
        "The bounds reflect doubt about the orientation of edges, not sampling error or errors in "
        "the graph.",
    ]


def _em(result: Result) -> str:
    text = (
        "Otherwise it was approximated by the sum over directed paths in the MAG's canonical DAG, "
        "fitted by expectation-maximization with Newton steps (the best of "
        f"{counted(result.options.restarts, 'random start')}, seed {result.options.seed}). Bounds "
        f"that include such a value assume that {CANONICAL}."
    )
    if count := result.status_counts().get(Status.UNCONVERGED):
        text += f" For {counted(count, 'pair')}, marked unconverged, a fit did not converge."
    return text


def _unlisted(result: Result) -> list[str]:
    sentences = []
    if count := int(result.table.proved.sum()):
        sentences.append(
            f"For {counted(count, 'pair')} with too many values to list, the least and greatest "
            "were found by branch and bound; their shares and any intervals rest on some MAGs."
        )
    if count := result.status_counts().get(Status.SAMPLED, 0):
        sentences.append(
            f"For {counted(count, 'pair')}, marked sampled, only some of the MAGs were examined "
            f"(seed {result.options.seed}), so the bounds may be too narrow."
        )
    return sentences
