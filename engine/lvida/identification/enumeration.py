"""The published searches, which visit every member of a class, and their adjustment sets."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from lvida.equivalence.counting import ClassSize
from lvida.equivalence.dag_class import DagClass
from lvida.equivalence.listing import DEFAULT_SEARCH, STAGE, group_members, require_listable
from lvida.equivalence.mag_class import MagClass
from lvida.graph.ancestry import possible_descendants
from lvida.graph.bits import closure, image, mask, members, unions
from lvida.graph.marks import MarkView
from lvida.graph.visibility import is_visible
from lvida.identification.estimands import EstimandBuilder, Estimands
from lvida.progress import Progress

DEFAULT_FIT = "EM must list them, and the default fit (ml) need not."
_ESTIMATING = "Estimating in each {}"


def record_listed(
    mags: MagClass,
    builder: EstimandBuilder,
    treatments: Sequence[int],
    outcomes: int,
    progress: Progress,
    districts: bool,
) -> None:
    """Record the effects in every MAG that ZML lists.

    An effect depends only on the marks at possible ancestors of the outcome, and with `districts`
    on those at the nodes that <-> edges can join to them. MAGs that agree there are visited once.
    """
    marks, circles = mags.marks, mags.circles
    nodes = range(len(marks))
    parents = [marks.adjacent[v] & ~marks.far_arrows[v] & ~marks.tails[v] for v in nodes]
    spouses = [marks.adjacent[v] & ~marks.far_tails[v] & ~marks.tails[v] for v in nodes]
    spans = [g.formula.real << offset for g, offset in zip(mags.groups, mags.offsets, strict=False)]
    descendants = possible_descendants(marks)
    jobs = []
    for treatment in treatments:
        progress(STAGE, 0.0)
        below = image(descendants, mask(cause for _, cause, _ in builder.holding.parts(treatment)))
        if affected := below & outcomes & ~(1 << treatment):
            bearing = closure(parents, affected)
            if districts:
                bearing |= closure(spouses, bearing & below)
            asked = mask(mark for mark, end in enumerate(circles.ends) if bearing >> end[0] & 1)
            groups = [number for number, span in enumerate(spans) if span & asked]
            sizes = [mags.counters[number].size for number in groups]
            size = ClassSize(math.prod(s.count for s in sizes), all(s.exact for s in sizes))
            require_listable(size, remedy=DEFAULT_FIT if districts else DEFAULT_SEARCH)
            jobs.append((treatment, affected, asked, groups))
    listed: dict[int, list[int]] = {}
    walker = mags.walker()
    for done, (treatment, affected, asked, groups) in enumerate(jobs):
        for number in groups:
            if number not in listed:
                listed[number] = list(group_members(mags, number, progress))
        shares = [_alike(listed[number], asked) for number in groups]
        own = [spans[number] for number in groups]
        rest, total = circles.base_tails & ~sum(own), math.prod(map(len, shares))
        for count, tails in enumerate(unions(shares)):
            if not count & 63:
                progress(_ESTIMATING.format("MAG"), (done + count / total) / len(jobs))
            share = math.prod([by[tails & span] for by, span in zip(shares, own, strict=True)])
            walker.jump(tails | rest)
            builder.record(walker.mag, walker.tails, treatment, affected, share)


def _alike(listed: list[int], asked: int) -> dict[int, float]:
    """One member for each way to fill in the `asked` circles, and the share of those like it."""
    firsts: dict[int, int] = {}
    counts: dict[int, int] = {}
    for tails in listed:
        first = firsts.setdefault(tails & asked, tails)
        counts[first] = counts.get(first, 0) + 1
    return {tails: count / len(listed) for tails, count in counts.items()}


def ida_estimands(
    mags: MagClass,
    treatments: Sequence[int],
    outcomes: int,
    progress: Progress,
    *,
    local: bool,
) -> Estimands:
    """IDA. The global form visits every DAG, and the local one each possible set of parents.

    They agree, since a treatment's parents also settle which nodes are its descendants.
    """
    dags, builder, walker = DagClass(mags, progress), ParentBuilder(mags), mags.walker()
    descendants = possible_descendants(mags.marks)
    causes = members(mask(v for v in treatments if descendants[v] & outcomes))
    listed = [] if local else _every_dag(dags, progress)
    for done, treatment in enumerate(causes):
        affected = descendants[treatment] & outcomes
        at_node = mask(mark for mark, end in enumerate(dags.circles.ends) if end[0] == treatment)
        found: Iterable[tuple[int, float]]
        found = dags.scenarios(treatment) if local else _alike(listed, at_node).items()
        for tails, share in found:
            progress(_ESTIMATING.format("DAG"), done / len(causes))
            walker.jump(tails)
            builder.record(walker.mag, tails, treatment, affected, share)
    return builder.build(dags.size(), dags.circles)


def _every_dag(dags: DagClass, progress: Progress) -> list[int]:
    require_listable(dags.size(), "DAG")
    listed: list[int] = []
    for tails in dags.listed():
        if not len(listed) & 1023:
            progress("Listing DAGs", len(listed) / dags.size().count)
        listed.append(tails)
    return listed


class ParentBuilder(EstimandBuilder):
    """IDA: in a DAG, the treatment's parents always are an adjustment set."""

    def _adjustment_sets(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        return dict.fromkeys(order, mag.far_tails[treatment])


class BackDoorBuilder(EstimandBuilder):
    """LV-IDA: D-SEP, the generalized back-door set of Maathuis and Colombo (2015).

    With the visible edges out of X removed, it holds the nodes that a collider path reaches from X
    through ancestors of X or Y. If one of them is a descendant of X, the effect is missing.
    """

    def _adjustment_sets(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        source, parents = 1 << treatment, mag.far_tails
        children = 0 if self._randomized & source else mag.tails[treatment]
        invisible = mask(c for c in members(children) if not is_visible(mag, treatment, c))
        found = {}
        for outcome in order:
            ancestors = closure(parents, 1 << outcome)
            if invisible & ancestors:
                continue
            colliders = frontier = source
            while frontier:
                spouses = 0
                for node in members(frontier):
                    spouses |= mag.arrows[node] & mag.far_arrows[node]
                frontier = spouses & ancestors & ~colliders
                colliders |= frontier
            d_sep = (colliders | image(parents, colliders)) ^ source
            if not d_sep & below:
                found[outcome] = d_sep
        return found
