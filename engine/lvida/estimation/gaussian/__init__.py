"""Linear Gaussian models: covariances, regression and maximum likelihood."""
