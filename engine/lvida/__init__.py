"""Bounds on causal effects from a partial ancestral graph and linear Gaussian data."""

from lvida.api import Check, check, estimate
from lvida.data.dataset import Covariance, Dataset
from lvida.data.preparation import Preparation
from lvida.data.transforms import Transform
from lvida.effects.adjustment import adjustment_set, is_adjustment_set
from lvida.effects.multiset import Value
from lvida.effects.options import Method, Options
from lvida.effects.result import Effect, Result
from lvida.effects.status import Case, Status
from lvida.equivalence.counting import ClassSize
from lvida.equivalence.mag_class import MagClass
from lvida.equivalence.problems import IllegalGraphError, Problem
from lvida.errors import AmbiguityError, Cancelled, InputError, LimitError
from lvida.files.covariance import read_covariance
from lvida.files.graphs.reading import parse_drawing, read_drawing, read_graph
from lvida.files.tables import parse_data, read_data
from lvida.graph.conversion import canonical_dag, to_mag, to_pag
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Edge, Graph
from lvida.graph.marks import Mark
from lvida.graph.separation import is_m_separated
from lvida.graph.visibility import visible_edges
from lvida.knowledge import Knowledge, Relation, Statement, Tier
from lvida.version import __version__

__all__ = [
    "AmbiguityError",
    "Cancelled",
    "Case",
    "Check",
    "ClassSize",
    "Covariance",
    "Dataset",
    "Drawing",
    "Edge",
    "Effect",
    "Graph",
    "IllegalGraphError",
    "InputError",
    "Knowledge",
    "LimitError",
    "MagClass",
    "Mark",
    "Method",
    "Options",
    "Preparation",
    "Problem",
    "Relation",
    "Result",
    "Statement",
    "Status",
    "Tier",
    "Transform",
    "Value",
    "__version__",
    "adjustment_set",
    "canonical_dag",
    "check",
    "estimate",
    "is_adjustment_set",
    "is_m_separated",
    "parse_data",
    "parse_drawing",
    "read_covariance",
    "read_data",
    "read_drawing",
    "read_graph",
    "to_mag",
    "to_pag",
    "visible_edges",
]
