"""How far the bounds can be trusted, and what to do next."""
