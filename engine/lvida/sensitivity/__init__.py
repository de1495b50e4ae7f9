"""How far hidden confounding could move a bound."""

from lvida.sensitivity.confounding import DEFAULT_STRENGTH, require_strengths

__all__ = ["DEFAULT_STRENGTH", "require_strengths"]
