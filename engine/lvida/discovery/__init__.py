"""Learning a graph from data, and judging any graph against data."""
