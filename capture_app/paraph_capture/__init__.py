"""The tablet app."""
