"""Causal effects: adjustment, scenarios, bounds and the result."""
