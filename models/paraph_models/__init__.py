"""The shipped models: a folder for each, with weights, calibration and a model card."""
