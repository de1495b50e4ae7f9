"""A result as a file: CSV, tab-separated text, LaTeX, JSON or a workbook."""

from lvida.files.results.writing import SUFFIXES, write_result
from lvida.results.sheets import Shape

__all__ = ["SUFFIXES", "Shape", "write_result"]
