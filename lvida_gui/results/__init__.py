"""The pane that shows a result: a sentence about the chosen pair, above tabs of detail."""
