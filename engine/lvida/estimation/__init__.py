"""From estimands to numbers."""

from lvida.estimation.estimator import Estimator
from lvida.estimation.gaussian.em import EmFit
from lvida.estimation.gaussian.em_estimator import EmEstimator, convergence_note
from lvida.estimation.gaussian.linear import LinearEstimator
from lvida.options import Fit

ESTIMATORS: dict[Fit, type[Estimator]] = {Fit.ML: LinearEstimator, Fit.EM: EmEstimator}
"""The estimator behind each value of the option `fit`."""

__all__ = ["EmFit", "Estimator", "convergence_note"]
