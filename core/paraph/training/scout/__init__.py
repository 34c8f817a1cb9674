"""Training the scout, which looks at a cheque before the detector does."""
