"""How far hidden confounding could move a bound."""
