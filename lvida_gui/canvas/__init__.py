"""The graph editor, and the figure of a drawing."""
