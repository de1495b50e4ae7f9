"""Background jobs, run in other processes so that the window never waits for Python's lock."""
