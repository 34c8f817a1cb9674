"""From signatures to descriptions, templates and scores."""
