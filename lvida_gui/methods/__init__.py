"""The window's views of the published methods, and its simulations."""
