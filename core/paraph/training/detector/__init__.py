"""Training the detector that finds signatures on pages."""
