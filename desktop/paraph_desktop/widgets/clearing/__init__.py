"""Showing a document, and putting it right."""
