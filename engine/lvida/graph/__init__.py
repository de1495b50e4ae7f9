"""Graphs with tail, arrow and circle marks, and the questions asked of a single graph."""
