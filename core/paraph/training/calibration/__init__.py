"""Fitting what a trained matcher's scores mean, on writers that it never saw."""
