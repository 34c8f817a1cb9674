"""Pen sources: every sample that a platform has, with the platform's own times."""
