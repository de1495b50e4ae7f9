"""Learning a graph in the window, and showing how any graph fits the data."""
