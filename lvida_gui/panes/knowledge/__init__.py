"""What the researcher knows besides the graph: tiers, statements and randomized variables."""
