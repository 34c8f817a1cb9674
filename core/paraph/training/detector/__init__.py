"""Training the detector that finds signatures on pages: `python -m paraph.training.detector --help`."""
