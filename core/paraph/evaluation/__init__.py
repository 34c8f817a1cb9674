"""Error rates of a model on a corpus."""
