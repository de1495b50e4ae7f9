"""Examples, icons and other files that ship with LV-IDA Studio."""
