"""From a question about a graph to its estimands. No data are needed."""
