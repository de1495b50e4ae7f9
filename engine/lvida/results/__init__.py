"""The result of an analysis, with its tables and sentences."""
