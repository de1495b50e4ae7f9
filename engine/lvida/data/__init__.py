"""From a table or a covariance matrix to a checked sample."""
