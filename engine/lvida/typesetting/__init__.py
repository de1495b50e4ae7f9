"""Rounded tables, set as plain text, HTML or LaTeX."""
