"""How a graph is placed and painted, for the canvas, for files and for the report."""
