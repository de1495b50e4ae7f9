"""Signs that the data do not fit the linear Gaussian model."""
