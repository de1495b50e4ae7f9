"""The LV-IDA Studio application: its window and its command line."""
