"""How an identified value is obtained, by name: its variables, its formula and a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lvida.graph.bits import mask, members
from lvida.identification.back_doors import Obstacle, spelled
from lvida.identification.estimands import Estimands
from lvida.identification.formulas import (
    ADJUSTMENTS,
    Adjustments,
    Case,
    Combinations,
    HalfTrekSums,
    Instruments,
)
from lvida.identification.question import Question
from lvida.phrases import counted, excerpt, listing, series

NOTATION = "b(y ~ x | z) is the coefficient of x when y is regressed on x and z."
_MOST_HIDDEN = 4


class Strategy(NamedTuple):
    """One way to identify an effect."""

    case: Case
    formula: str
    """In terms of regressions, as `NOTATION` explains, so that it can be reproduced."""
    given: tuple[str, ...] = ()
    """The variables that it adjusts for."""
    instruments: tuple[str, ...] = ()
    mediators: tuple[str, ...] = ()
    """Those of a front door, or those whose equations half-treks identify."""

    def __str__(self) -> str:
        """A phrase that can follow "identified by"."""
        given, several = listing(self.given, 4), len(self.instruments) > 1
        match self.case:
            case Case.ADJUSTED:
                return f"adjusting for {given}" if given else "plain regression"
            case Case.INSTRUMENT:
                named = f"the instrument{'s' * several} {listing(self.instruments, 4)}"
                return named + f" (given {given})" * bool(given)
            case Case.FRONT_DOOR:
                return f"the front door through {listing(self.mediators, 4)}"
            case Case.HALF_TREK:
                return "the half-trek criterion"
        return "combining identified effects"


def strategy_of(estimands: Estimands, question: Question, entry: int) -> Strategy:
    pair = estimands.starts.searchsorted(entry, "right") - 1
    ends = (estimands.labels.names[end[pair]] for end in (estimands.treatment, estimands.outcome))
    return _Namer(estimands, question, ends).of(estimands.kind[entry], estimands.formula[entry])


def cases_used(estimands: Estimands) -> set[Case]:
    """The strategies behind some value, alone or as part of a sum."""
    formulas = estimands.formulas
    kinds = set(estimands.kind.tolist())
    for own in formulas:
        if isinstance(own, Combinations) and own.case is Case.COMBINED:
            kinds.update(kind for row in own.rows for _, *parts in row for kind, _ in parts)
    return {formulas[kind].case for kind in kinds}


class _Namer:
    def __init__(self, estimands: Estimands, question: Question, ends: Iterable[str]) -> None:
        self._estimands, self._graph, self._nominal = estimands, question.graph, question.levels
        self._contrasts = {
            question.variable(end): f"[{end}]" for end in ends if end not in self._graph
        }

    def _named(self, nodes: int) -> tuple[str, ...]:
        return self._in_order(self._estimands.pag.named(nodes))

    def _in_order(self, names: Iterable[str]) -> tuple[str, ...]:
        return self._graph.named(self._graph.mask(names))

    def _slope(self, y: int, x: int, given: int) -> str:
        names = self._estimands.names
        left, right = (self._contrasts.get(names[v], names[v]) for v in (y, x))
        return f"b({left} ~ {right}{' | ' * bool(given)}{', '.join(self._named(given))})"

    def of(self, kind: int, number: int) -> Strategy:
        formulas, names = self._estimands.formulas[kind], self._estimands.names
        if isinstance(formulas, Adjustments):
            x, y, given = formulas.rows[number]
            return Strategy(formulas.case, self._slope(y, x, given), self._named(given))
        if isinstance(formulas, Instruments):
            x, y, nodes, given = formulas.rows[number]
            first, *others = members(nodes)
            formula = f"{self._slope(y, first, given)} / {self._slope(x, first, given)}"
            if others:
                fitted = f"{names[x]} as fitted on {', '.join(self._named(nodes | given))}"
                formula = f"{self._slope(y, x, given)}, with {fitted}"
            return Strategy(formulas.case, formula, self._named(given), self._named(nodes))
        if isinstance(formulas, HalfTrekSums):
            return self._half_treks(formulas, number)
        assert isinstance(formulas, Combinations)
        terms, parts = [], []
        for sign, *factors in formulas.rows[number]:
            parts += (own := [self.of(*factor) for factor in factors])
            texts = (p.formula if p.case is Case.ADJUSTED else f"[{p.formula}]" for p in own)
            terms.append(f"{'+' if sign > 0 else '−'} {' × '.join(texts)}")
        covariates, instruments, mediators = (
            self._in_order(name for part in parts for name in getattr(part, role))
            for role in ("given", "instruments", "mediators")
        )
        if formulas.case is Case.FRONT_DOOR:
            firsts = (product[1] for product in formulas.rows[number])
            halves = self._estimands.formulas[ADJUSTMENTS]
            assert isinstance(halves, Adjustments)
            mediators = self._named(mask(halves.rows[place][1] for _, place in firsts))
        formula = " ".join(terms).removeprefix("+ ")
        if formulas.case is Case.FRONT_DOOR and (doors := self._nominal.keys() & mediators):
            formula += f", summed over the levels of {series(sorted(doors))}"
        return Strategy(formulas.case, formula, covariates, instruments, mediators)

    def _half_treks(self, sums: HalfTrekSums, term: int) -> Strategy:
        nodes = [node for node, *_ in sums.equations]
        products = np.reshape(sums.products, (-1, 4))
        terms, solved = [term], 0
        for own in terms:
            for _, equation, _, source in products[products[:, 0] == own].tolist():
                solved |= 1 << nodes[equation]
                terms += [source] * (source not in terms)
        names, steps, outside = self._estimands.names, [], 0
        for node, (parents, plain, cleaned) in sums.systems.items():
            if solved >> node & 1:
                used = [
                    *self._named(plain),
                    *(f"the residual of {name}" for name in self._named(cleaned)),
                ]
                how = "" if plain == parents else f" with the instruments {series(used)}"
                steps.append(f"{names[node]} on {series(self._named(parents))}{how}")
                outside |= plain & ~parents | cleaned
        formula = f"the sum over causal paths of the weights from regressing {'; '.join(steps)}"
        return Strategy(sums.case, formula, (), self._named(outside), self._named(solved))


def hidden_causes(names: Sequence[str]) -> str:
    """Latent nodes by their names, and the causes that are drawn as <-> by their edges."""
    texts = [
        f"the hidden cause behind {excerpt(name[1:-1], 130)}"
        if re.fullmatch(r"\(.+ <-> .+\)", name)
        else excerpt(name)
        for name in names[:_MOST_HIDDEN]
    ]
    more = len(names) - len(texts)
    return series(texts + [counted(more, "more hidden cause")] * bool(more))


def what_is_open(obstacle: Obstacle | None) -> str:
    """Why nothing identifies an effect in a causal diagram, and what would."""
    if obstacle is None:
        return "Hidden causes confound the steps of its causal paths."
    paths = [spelled(path) for path in obstacle.paths[:3]]
    paths += [counted(len(obstacle.paths) - 3, "other")] * (len(obstacle.paths) > 3)
    lead = "The path {} stays" if len(paths) == 1 else "The paths {} stay"
    beside = f", and to adjust for {listing(obstacle.given, 6)} too" * bool(obstacle.given)
    remedy = f"It would be enough to measure {hidden_causes(obstacle.hidden)}{beside}."
    return f"{lead.format(series(paths))} open. {remedy}"
