"""The main window, in one module for each of its jobs."""
