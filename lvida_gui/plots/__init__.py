"""Plots painted with QPainter, each written once for the window, files and the report."""
