"""What to do next about one effect."""
