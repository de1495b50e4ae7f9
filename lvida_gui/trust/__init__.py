"""The views that say how far to trust a bound, and what to do next."""
