"""From scores to likelihood ratios and verdicts."""
