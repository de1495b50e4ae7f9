"""Exact bounds for pairs with too many values to list, by branch and bound."""
