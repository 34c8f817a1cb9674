"""From corpora to models."""
