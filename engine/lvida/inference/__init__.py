"""Sampling error and graph error, by resampling."""
