"""What the window shows and keeps: the study, its live result and the settings."""
