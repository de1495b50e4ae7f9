"""Whether the data fit a graph, and the linear Gaussian model."""
