"""The parts from which the panes are built. They know nothing of the study."""
