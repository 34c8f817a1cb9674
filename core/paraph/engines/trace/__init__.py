"""The default engine for traces."""
