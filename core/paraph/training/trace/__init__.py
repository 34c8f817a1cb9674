"""Training the default engine for traces."""
