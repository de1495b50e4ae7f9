"""The data pane: which column holds which variable, and what the columns look like."""
