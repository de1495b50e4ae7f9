"""The maximum-likelihood fit of a MAG, which all the MAGs of its class share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats
from lvida.errors import InputError
from lvida.estimation.gaussian.district import DistrictFit, fit_district
from lvida.estimation.gaussian.newton import STAGE
from lvida.estimation.gaussian.regression import Regressions
from lvida.graph.ancestry import topological_order
from lvida.graph.bits import closure, components, members
from lvida.graph.marks import MarkView
from lvida.phrases import listing
from lvida.progress import Progress, part, silent


class MagFit(NamedTuple):
    """A fitted MAG. Leading axes are those of the covariance that it was fitted to."""

    covariance: Floats
    """The covariance that the model implies."""
    loss: Floats
    """Minus twice the log-likelihood per row, without the constant in 2 pi."""


def fit(
    mag: MarkView,
    covariance: Floats,
    names: Sequence[str],
    needed: int = -1,
    progress: Progress = silent,
    known: dict[int, DistrictFit] | None = None,
) -> MagFit:
    """MagFit a MAG to a covariance matrix, or to each of a stack.

    Only the districts that bear on the `needed` nodes are fitted, and the rest is left at zero.
    A single matrix that cannot be fitted is refused; in a stack, it gives NaN. `known` keeps the
    districts for later calls with the same MAG and covariance.
    """
    parents, spouses = mag.parent_sets(), mag.spouse_sets()
    everything = (1 << len(mag)) - 1
    ancestors = closure(parents, needed & everything)
    implied = np.zeros(covariance.shape)
    loss = np.zeros(covariance.shape[:-2])
    weights: dict[int, Floats] = {}
    known = {} if known is None else known
    districts = [nodes for nodes in components(spouses, everything) if nodes & ancestors]
    loners = [members(nodes)[0] for nodes in districts if nodes.bit_count() == 1]
    regressions = Regressions()
    starts = [regressions.add(node, parents[node]) if parents[node] else 0 for node in loners]
    found = regressions.solve(covariance, names)
    for node, start in zip(loners, starts, strict=True):
        variance = covariance[..., node, node]
        if own := members(parents[node]):
            weights[node] = found[..., start : start + len(own)]
            variance = variance - np.vecdot(weights[node], covariance[..., node, own])
        implied[..., node, node] = variance
    with np.errstate(divide="ignore", invalid="ignore"):
        loss += (np.log(implied[..., loners, loners]) + 1).sum(axis=-1)
    for done, nodes in enumerate(districts):
        if nodes.bit_count() > 1:
            report = part(progress, STAGE, done / len(districts), (done + 1) / len(districts))
            if nodes not in known:
                known[nodes] = fit_district(parents, spouses, nodes, covariance, report)
            district = known[nodes]
            if covariance.ndim == 2 and np.isnan(district.loss):
                raise _no_fit([names[node] for node in district.nodes])
            index = np.array(district.nodes)
            implied[..., index[:, None], index] = district.errors
            loss += district.loss
            place = {node: column for column, node in enumerate(district.columns)}
            for row, node in enumerate(district.nodes):
                if own := members(parents[node]):
                    weights[node] = district.weights[..., row, [place[parent] for parent in own]]
    order = [node for node in topological_order(parents, mag.child_sets()) if node in weights]

    def swept(matrix: Floats) -> Floats:
        """Multiplied by the inverse of I - B, in one sweep down the graph."""
        for node in order:
            above = matrix[..., members(parents[node]), :]
            matrix[..., node, :] += (weights[node][..., None, :] @ above)[..., 0, :]
        progress(STAGE, 1.0)
        return matrix

    return MagFit(swept(np.ascontiguousarray(swept(implied).mT)), loss)


def _no_fit(names: Sequence[str]) -> InputError:
    return InputError(
        f"The model cannot be fitted to {listing(names, 12)}, which <-> edges join: their columns "
        "are nearly collinear with their parents', or there are too few rows. The method lv-ida "
        "needs no fit."
    )
