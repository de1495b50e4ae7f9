"""Graph files: one module for each format, and one each for reading and writing any of them."""
