"""What advice about one pair needs of the result that it is about."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from lvida.data.preparation import Preparation
from lvida.data.prepare import prepare
from lvida.effects.result import Effect, Result
from lvida.effects.status import Status
from lvida.errors import InputError
from lvida.gaussian.sample import Sample
from lvida.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from lvida.data.dataset import Data

Source: TypeAlias = "Data | Sample | pd.DataFrame | None"
"""The data that a result was estimated from, in any form that `estimate` takes."""


def sample_behind(
    result: Result, data: Source, preparation: Preparation | None, progress: Progress
) -> Sample:
    """The sample in the order of the result's plan. Other data than the result's are refused."""
    if result.deviations is None:
        raise InputError("This needs data, and the result was found without any.")
    if data is None:
        raise InputError("Give the data that the result was estimated from.")
    names = result.plan.names
    sample = prepare(data, names, preparation, progress)
    used = result.deviations[[result.graph.index(name) for name in names]]
    if not np.allclose(np.sqrt(sample.covariance.diagonal()), used, rtol=1e-9, atol=0):
        raise InputError("The result was estimated from other data, or with other transforms.")
    return sample


def with_conditions(result: Result, sentence: str) -> str:
    """A sentence, followed by the labels that go wherever the result's numbers go."""
    return " ".join([sentence, *(f"{label}." for label in result.conditions)])


def unlisted(effect: Effect) -> str:
    """The start of a sentence on a pair whose values were not all found."""
    sampled = effect.status is Status.SAMPLED
    return "This pair is sampled" if sampled else "This pair has too many values to list"
